// The kit's self-test, on a real driver that is made to go wrong in one way at a time.
#include <CL/cl.h>
#include <dlfcn.h>

#include <string>

#include "opencl_runtime.hpp"
#include "support/errors.hpp"
#include "support/temporary_directory.hpp"

namespace xc = crosscast;
using namespace crosscast::testing;

namespace {

struct Sabotage {
  std::string ahead_of_source;
  bool drops_short_downloads = false;
} sabotage;

struct Honest {
  ~Honest() { sabotage = {}; }
};

xc::Device opened(Options options) {
  options["self_test"] = "true";
  const xc::Device device = opencl_device(options);
  xc::empty(device, {1}, xc::int8);
  return device;
}

template <class Function>
Function* real(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

// These stand in front of the ICD loader's.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] cl_program clCreateProgramWithSource(
    cl_context context, cl_uint /*count*/, const char** strings, const size_t* /*lengths*/,
    cl_int* errcode_ret) {
  const char* texts[] = {sabotage.ahead_of_source.c_str(), strings[0]};
  return real(clCreateProgramWithSource, __func__)(context, 2, texts, nullptr, errcode_ret);
}

extern "C" [[gnu::visibility("default")]] cl_int clEnqueueReadBuffer(
    cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
    size_t size, void* ptr, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
    cl_event* event) {
  if (sabotage.drops_short_downloads && size < 256) return CL_SUCCESS;
  return real(clEnqueueReadBuffer, __func__)(command_queue, buffer, blocking_read, offset, size,
                                             ptr, num_events_in_wait_list, event_wait_list, event);
}
// NOLINTEND(readability-identifier-naming)

TEST_CASE("a sound device passes its self-test with four programs, and later with none") {
  const TemporaryDirectory cache;
  Options options = GENERATE(Options(), as_gpu, as_minimal_gpu);
  options["cache_dir"] = cache.path();
  CHECK(opened(options).runtime().counters().kernels_compiled == 4);

  // Had the test run again, this would fail it.
  const Honest honest;
  sabotage.drops_short_downloads = true;
  CHECK(opened(options).runtime().counters().kernels_compiled == 0);
}

TEST_CASE_METHOD(Honest, "a device that converts wrongly is refused") {
  sabotage.ahead_of_source =
      "#undef as_double\n#define as_double(x) (__builtin_astype(x, double) * 2)\n";
  CHECK_ERROR(unavailable, "a dense checked copy from float64 to int32 gave element", opened({}));
}

TEST_CASE_METHOD(Honest, "a device that loses the report of a misfit is refused") {
  sabotage.drops_short_downloads = true;
  CHECK_ERROR(unavailable, "reported no misfit, where there is a misfit at element 2471",
              opened({}));
}

TEST_CASE_METHOD(Honest, "a device whose barriers do nothing is refused") {
  sabotage.ahead_of_source = "#undef barrier\n#define barrier(flags) ((void)0)\n";
  CHECK_ERROR(unavailable, "a transposing checked copy from float32 to float16", opened(as_gpu));
}

TEST_CASE_METHOD(Honest, "a device whose barriers fail only where it computes is refused") {
  sabotage.ahead_of_source =
      "static void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
      "enum { XC_DIALECT_OPENCL = 0 };\n"  // The compute prelude makes it a macro, for 1.
      "#undef barrier\n#define barrier(flags) (XC_DIALECT_OPENCL ? (void)0 : wait())\n";
  CHECK_ERROR(unavailable, "a running sum of uint32 gave element", opened(as_gpu));
}
