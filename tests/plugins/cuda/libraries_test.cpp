// The plugin against the toolkit's own libraries and headers: NVRTC, and the stub of the driver.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <type_traits>

#include "compiler.hpp"
#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "driver_api.hpp"
#include "nvrtc_search.hpp"
#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

// These come last, since their macros would rename what the plugin declares.
#include <cuda.h>
#include <nvrtc.h>

namespace crosscast::cuda {
namespace {

/// NVIDIA's type for one of the plugin's.
template <class Ours>
struct Theirs : std::type_identity<Ours> {};
template <class Ours>
struct Theirs<Ours*> : std::type_identity<typename Theirs<Ours>::type*> {};
template <class Result, class... Parameters>
struct Theirs<Result(Parameters...)>
    : std::type_identity<typename Theirs<Result>::type(typename Theirs<Parameters>::type...)> {};
#define SAME_ENUM(name)                          \
  static_assert(sizeof(name) == sizeof(::name)); \
  template <>                                    \
  struct Theirs<name> : std::type_identity<::name> {}
SAME_ENUM(CUresult);
SAME_ENUM(CUdevice_attribute);
SAME_ENUM(CUpointer_attribute);
SAME_ENUM(nvrtcResult);

#define QUOTED(text) #text
#define CHECK_FUNCTION(name, version, ...)                \
  CHECK(std::string_view(#name version) == QUOTED(name)); \
  static_assert(std::is_same_v<Theirs<__VA_ARGS__>::type, decltype(::name)>);

/// Sets a variable for the length of a scope.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    ::setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { ::setenv(name_, old_.c_str(), 1); }

 private:
  const char* name_;
  std::string old_;
};

const std::string multiply_add =
    R"(extern "C" __global__ void f(float* x) { x[0] = x[1] * x[2] + x[3]; })";

TEST_CASE("the plugin's functions have the symbols and the types that NVIDIA's headers give") {
  CROSSCAST_CUDA_FUNCTIONS(CHECK_FUNCTION)
  CROSSCAST_NVRTC_FUNCTIONS(CHECK_FUNCTION)
  CHECK(reinterpret_cast<std::uintptr_t>(CU_STREAM_PER_THREAD) == per_thread_stream);
}

TEST_CASE("products are not contracted, and subnormals are not flushed") {
  const std::string ptx = Compiler::find({NVRTC_LIBRARY}, 90).compile(multiply_add).ptx;
  // The explicit rounding is what keeps the assembler from fusing the two.
  CHECK_THAT(ptx, contains("mul.rn.f32") && contains("add.rn.f32"));
}

TEST_CASE("a device that NVRTC knows gets a cubin, and a later one gets PTX") {
  const Compiler known = Compiler::find({NVRTC_LIBRARY}, 90);
  const Compiler later = Compiler::find({NVRTC_LIBRARY}, 990);
  CHECK(known.compile(multiply_add).image().starts_with("\177ELF"));
  CHECK_THAT(later.compile(multiply_add).image(), contains(".visible .entry f("));
  CHECK(known.identity() != later.identity());
}

TEST_CASE("a compile error carries the log") {
  CHECK_THROWS_WITH(Compiler::find({NVRTC_LIBRARY}, 90).compile("int x = absent;"),
                    contains(R"(identifier "absent" is undefined)"));
}

TEST_CASE("the search passes over what it cannot use, and says why if nothing is left") {
  CHECK_THAT(Compiler::find({"/absent/libnvrtc.so", NVRTC_LIBRARY}, 90).identity(),
             contains("sm_90"));
  CHECK_THROWS_WITH(Compiler::find({"/absent/libnvrtc.so", DRIVER_STUB, NVRTC_LIBRARY}, 30),
                    contains("/absent/libnvrtc.so") && contains("has no function nvrtcVersion") &&
                        contains("too new for sm_30") && contains("nvrtc_library"));
}

TEST_CASE("the search starts at the driver's major version, and goes down") {
  const Variable no_python("_CROSSCAST_NVRTC_PREFIXES", "");
  CHECK(nvrtc_candidates(13000).front() == "libnvrtc.so.13");
  CHECK(nvrtc_candidates(13000).back().ends_with("libnvrtc.so.12"));
  CHECK(nvrtc_candidates(12080).front() == "libnvrtc.so.12");
}

TEST_CASE("the search looks in Python's environment first, and in conda's") {
  const testing::TemporaryDirectory root;
  const auto install = [&root](const char* prefix, const char* name) {
    const std::filesystem::path file = root.path() / prefix / "lib" / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file).put('\n');
    return file.string();
  };
  const std::string older = install("cuda_nvrtc", "libnvrtc.so.12");
  const std::string newer = install("cu13", "libnvrtc.so.13");
  const std::string from_conda = install("conda", "libnvrtc.so.12");
  const std::string folder = root.path();
  const Variable python("_CROSSCAST_NVRTC_PREFIXES", folder + "/cu13\n" + folder + "/cuda_nvrtc");
  const Variable conda("CONDA_PREFIX", folder + "/conda");

  CHECK(nvrtc_candidates(13000).front() == newer);
  const std::vector<std::string> for_older_driver = nvrtc_candidates(12000);
  CHECK(for_older_driver.front() == older);
  CHECK(std::ranges::count(for_older_driver, from_conda) == 1);
  CHECK(std::ranges::count(for_older_driver, newer) == 0);
}

// The stub exports what a driver does, so the plugin gets this far only if all its names are right.
TEST_CASE("the toolkit's stub of the driver is recognised, and the CPU carries on") {
  const Runtime runtime(
      {.backends = {{{.name = "cuda", .options = {{"driver_library", DRIVER_STUB}}}}}});
  CHECK_THROWS_WITH(runtime.device("cuda"), contains("cuInit") && contains("toolkit's stub"));
  CHECK(runtime.device("auto") == runtime.cpu());
}

}  // namespace
}  // namespace crosscast::cuda

// Out here the names are NVIDIA's.
#define CHECK_CONSTANT(name, value) static_assert(name == value);
#if CUDA_VERSION >= 12080  // Earlier headers lack two of them.
CROSSCAST_CUDA_RESULTS(CHECK_CONSTANT)
#endif
CROSSCAST_CUDA_DEVICE_ATTRIBUTES(CHECK_CONSTANT)
CROSSCAST_CUDA_POINTER_ATTRIBUTES(CHECK_CONSTANT)
CROSSCAST_CUDA_FLAGS(CHECK_CONSTANT)
CROSSCAST_NVRTC_RESULTS(CHECK_CONSTANT)
