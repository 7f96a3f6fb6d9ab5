#include "file_format.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <string>

#include "file_error.hpp"
#include "npy.hpp"
#include "safetensors.hpp"

namespace crosscast::formats {
namespace {

/// What people are known to pass by mistake. Empty if it is none of those.
std::string_view recognise(std::string_view start) {
  if (start.empty()) return "it is empty";
  if (starts_as_npy(start)) return "it is a .npy file, so give it that extension";
  if (starts_as_safetensors(start)) return "it is a .safetensors file, so give it that extension";
  if (start.starts_with("PK\3\4")) {
    return "it is a zip archive, as .npz files and PyTorch checkpoints are, so save its tensors "
           "as .npy or .safetensors first";
  }
  if (start.starts_with("version https://git-lfs")) {
    return "it is a Git LFS pointer, so fetch the real file with `git lfs pull`";
  }
  if (start.starts_with("GGUF")) return "it is a GGUF file";
  if (start.starts_with('\x80')) return "it looks like a Python pickle, which is never loaded";
  return {};
}

}  // namespace

FileFormat format_of(const std::filesystem::path& file) {
  std::string name = file.filename();
  for (char& letter : name) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (name.ends_with(".npy")) return FileFormat::npy;
  if (name.ends_with(".safetensors")) return FileFormat::safetensors;
  fail(ErrorCode::invalid_argument, file,
       "cannot tell the format from this name; it must end in .npy or .safetensors");
}

void require_signature(const InputFile& file, FileFormat format) {
  const std::string start = file.read_text(0, std::min<std::int64_t>(file.size(), 32));
  const bool is_npy = format == FileFormat::npy;
  if (is_npy ? starts_as_npy(start) : starts_as_safetensors(start)) return;

  std::string_view cause = recognise(start);
  if (cause.empty()) {
    cause = is_npy ? "it does not start with \\x93NUMPY"
                   : "it does not start with a header length and a JSON object";
  }
  file.reject(std::string(is_npy ? "is not a .npy file: " : "is not a .safetensors file: ") +
              std::string(cause));
}

}  // namespace crosscast::formats
