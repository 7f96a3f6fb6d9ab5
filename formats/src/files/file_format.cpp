#include "files/file_format.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "crosscast/sdk/detail/text.hpp"
#include "files/gguf.hpp"
#include "files/npy.hpp"
#include "files/npz.hpp"
#include "files/pytorch.hpp"
#include "files/safetensors.hpp"
#include "io/file_error.hpp"
#include "io/zip.hpp"

namespace crosscast::formats {
namespace {

/// For a format that states every tensor's type.
template <Contents (*Read)(const Source&)>
Contents typed(const Source& file, std::optional<DType> input_dtype) {
  if (!input_dtype) return Read(file);
  fail(ErrorCode::invalid_argument, file.path(),
       "states the type of each tensor; " + option("input_dtype") +
           " is for .npy inputs and their archives, so leave it out");
}

constexpr std::string_view zip_signature = "a zip archive's signature";

constexpr std::array formats{
    FileFormat{".safetensors", starts_as_safetensors, "a header length and a JSON object",
               typed<read_safetensors>, lay_out_safetensors},
    FileFormat{".npy", starts_as_npy, "\\x93NUMPY", read_npy, lay_out_npy, nullptr,
               /*has_numpy_types=*/true, /*has_one_tensor=*/true},
    FileFormat{".npz", starts_as_zip, zip_signature, read_npz, lay_out_npz, write_npz,
               /*has_numpy_types=*/true},
    FileFormat{".gguf", starts_as_gguf, "GGUF", typed<read_gguf>},
    FileFormat{".pt", starts_as_zip, zip_signature, typed<read_pytorch>},
    FileFormat{".pth", starts_as_zip, zip_signature, typed<read_pytorch>},
    FileFormat{".bin", starts_as_zip, zip_signature, typed<read_pytorch>},
};

/// What people are known to pass by mistake. Empty if it is none of those.
std::string recognise(std::string_view start) {
  if (start.empty()) return "it is empty";
  if (starts_as_zip(start))
    return "it is a zip archive, so name it .npz if it is NumPy's, or .pt if it is PyTorch's";
  for (const FileFormat& format : formats) {
    if (format.starts_as(start))
      return "it is a " + std::string(format.extension) + " file, so give it that extension";
  }
  if (start.starts_with("version https://git-lfs")) {
    return "it is a Git LFS pointer, so fetch the real file with `git lfs pull`";
  }
  if (starts_as_old_pytorch(start)) {
    return "it has the format of PyTorch before 1.6, so load it there and save it again, or use "
           "the model's safetensors files";
  }
  if (start.starts_with('\x80')) return "it looks like a Python pickle, which is never loaded";
  return {};
}

}  // namespace

const FileFormat* find_format(const std::filesystem::path& file) {
  const std::string name = sdk::detail::lower_case(file.filename().native());
  const auto* found = std::ranges::find_if(
      formats, [&](const FileFormat& format) { return name.ends_with(format.extension); });
  return found != formats.end() ? found : nullptr;
}

const FileFormat& input_format(const std::filesystem::path& file) {
  if (const FileFormat* format = find_format(file)) return *format;
  fail(
      ErrorCode::invalid_argument, file,
      "cannot tell the format from this name; it must end in .safetensors, .npy, .npz, .gguf, .pt, "
      ".pth, .bin or .index.json");
}

const FileFormat& output_format(const std::filesystem::path& file) {
  const FileFormat* format = find_format(file);
  if (format != nullptr && format->lay_out != nullptr) return *format;
  const std::string cause =
      format != nullptr ? std::string(format->extension) + " files are read, but not written"
                        : "cannot tell the format to write from this name";
  fail(ErrorCode::invalid_argument, file,
       cause + "; a file's name must end in .safetensors, .npy or .npz");
}

Contents read_contents(const Source& file, const FileFormat& format,
                       std::optional<DType> input_dtype) {
  const std::string start = file.read_text(0, std::min<std::int64_t>(file.size(), 32));
  if (format.starts_as(start)) return format.read(file, input_dtype);

  std::string cause = recognise(start);
  if (cause.empty()) cause = "it does not start with " + std::string(format.signature);
  file.reject("is not a " + std::string(format.extension) + " file: " + cause);
}

}  // namespace crosscast::formats
