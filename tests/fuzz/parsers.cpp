// The entry point for libFuzzer, which scripts/fuzz runs. $CROSSCAST_FUZZ names the parser. Any
// input may be refused with an Error, and nothing else may go wrong.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "crosscast/crosscast.hpp"
#include "crosscast/formats/checkpoint.hpp"
#include "files/pytorch.hpp"
#include "io/input_file.hpp"
#include "io/json_file.hpp"
#include "model/shard_index.hpp"
#include "support/temporary_directory.hpp"

namespace {

namespace xc = crosscast;
namespace formats = xc::formats;

/// A file in memory, which holds the bytes until the next call.
std::string file_of(std::string_view bytes) {
  static const int descriptor = ::memfd_create("input", 0);
  if (::ftruncate(descriptor, 0) != 0 ||
      ::pwrite(descriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    std::abort();
  }
  return "/proc/self/fd/" + std::to_string(descriptor);
}

/// A link to that file, with an extension, in a folder that is removed at the end.
std::filesystem::path named_file_of(std::string_view bytes, const char* extension) {
  static const xc::testing::TemporaryDirectory folder;
  std::filesystem::path name = folder.path() / (std::string("input") + extension);
  const std::string file = file_of(bytes);
  if (!std::filesystem::is_symlink(name)) std::filesystem::create_symlink(file, name);
  return name;
}

/// Reads the header, finds the tensors that are codes and scales, and reads the values of small
/// ones.
void load(std::string_view bytes, const char* extension) {
  static const xc::Runtime runtime(xc::Config{.backends = {{{.name = "gguf"}}}});
  const formats::Checkpoint checkpoint =
      formats::load(runtime, named_file_of(bytes, extension), {.dtype = xc::float32});
  checkpoint.metadata();
  for (const std::string& name : checkpoint.names()) {
    if (xc::element_count(checkpoint.shape(name)) <= 1 << 16) checkpoint.read(name);
  }
}

const std::map<std::string_view, void (*)(std::string_view)> parsers{
    {"npy", [](std::string_view bytes) { load(bytes, ".npy"); }},
    {"npz", [](std::string_view bytes) { load(bytes, ".npz"); }},
    {"safetensors", [](std::string_view bytes) { load(bytes, ".safetensors"); }},
    {"gguf", [](std::string_view bytes) { load(bytes, ".gguf"); }},
    {"pytorch", [](std::string_view bytes) { load(bytes, ".pt"); }},
    // Inside an archive, a pickle is behind a checksum that few mutations would keep.
    {"pickle",
     [](std::string_view bytes) {
       const formats::ZipMember storage{.size = 4096};
       formats::read_pytorch_pickle(formats::InputFile(file_of("")), std::string(bytes),
                                    {{"0", storage}, {"1", storage}});
     }},
    {"index",
     [](std::string_view bytes) {
       formats::print_json(formats::read_shard_index(file_of(bytes)).metadata);
     }},
    {"config", [](std::string_view bytes) { xc::Config::load(file_of(bytes)); }},
    {"dtype",
     [](std::string_view bytes) {
       const xc::DType dtype = xc::parse_dtype(bytes);
       if (xc::parse_dtype(dtype.name()) != dtype) std::abort();
     }},
    {"signature", [](std::string_view bytes) {
       static const xc::Function callee = xc::function("int g(int x) { return x; }");
       xc::function(bytes, {.depends = {callee}}).source();
     }}};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("CROSSCAST_FUZZ");
  static const auto parse = parsers.at(name != nullptr ? name : "");
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const xc::Error&) {
    return 0;
  }
  return 0;
}
