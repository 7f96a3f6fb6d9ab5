// The entry point for libFuzzer, which scripts/fuzz runs. $CROSSCAST_FUZZ names the parser. Any
// input may be refused with an Error, and nothing else may go wrong.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

#include "crosscast/crosscast.hpp"
#include "input_file.hpp"
#include "npy.hpp"
#include "safetensors.hpp"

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

const std::map<std::string_view, void (*)(std::string_view)> parsers{
    {"npy",
     [](std::string_view bytes) {
       if (formats::starts_as_npy(bytes))
         formats::read_npy_header(formats::InputFile(file_of(bytes)), std::nullopt);
     }},
    {"safetensors",
     [](std::string_view bytes) {
       if (formats::starts_as_safetensors(bytes))
         formats::read_safetensors_header(formats::InputFile(file_of(bytes)));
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
