// Which drivers load. The ICD loader looks only once, so each case needs a process of its own.
#include <CL/cl.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "opencl_runtime.hpp"
#include "support/errors.hpp"
#include "support/temporary_directory.hpp"

namespace xc = crosscast;
using namespace crosscast::testing;

namespace {

/// It is long enough for threads, which the CPU plugin and Intel's runtime both take from oneTBB.
bool converts(const xc::Device& device) {
  return xc::full(device, {1 << 22}, 7).to(xc::int8).get<int>({-1}) == 7;
}

std::string vendor_of_first_platform() {
  cl_platform_id platform = nullptr;
  REQUIRE(clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS);
  char vendor[256]{};
  clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof(vendor), vendor, nullptr);
  return vendor;
}

}  // namespace

TEST_CASE("with no driver the backend is skipped, with its reason", "[.][no-driver]") {
  const xc::Runtime runtime(opencl_config());
  CHECK_ERROR(unavailable, "no OpenCL driver is installed", runtime.device("opencl"));
  CHECK(runtime.devices() == std::vector{runtime.cpu()});
  CHECK(xc::from_values(runtime.device("auto"), {1.5}).to_vector<int>() == std::vector{1});
}

TEST_CASE("a driver that does not load is named, with the cause", "[.][broken-driver]") {
  const TemporaryDirectory vendors;
  const std::string library = vendors.path() / "libacme.so";
  std::ofstream(library) << "This is no library.\n";
  std::ofstream(vendors.path() / "acme.icd") << library << '\n';
  const std::string complaint =
      "the driver " + library + " did not load (" + library + ": file too short)";
  ::unsetenv("OCL_ICD_FILENAMES");
  for (const std::string named : {vendors.path(), vendors.path() / "acme.icd"}) {
    ::setenv("OCL_ICD_VENDORS", named.c_str(), 1);
    CHECK_ERROR(unavailable, complaint, opencl_device());
  }
}

TEST_CASE("Intel's runtime loads before the CPU plugin", "[.][intel-first]") {
  const xc::Runtime runtime(opencl_config());
  const xc::Device device = runtime.device("opencl");
  CHECK(runtime.backends().at(0).state == xc::BackendStatus::State::not_started);
  CHECK_THAT(vendor_of_first_platform(), contains("Intel"));
  CHECK(converts(runtime.cpu()));
  CHECK(converts(device));
}

TEST_CASE("Intel's runtime loads after the CPU plugin, also for the application",
          "[.][cpu-first]") {
  const xc::Runtime runtime(opencl_config());
  CHECK(converts(runtime.cpu()));
  CHECK_THAT(vendor_of_first_platform(), contains("Intel"));
  CHECK(converts(runtime.device("opencl")));
}

// docs/devices.md has the command for this one, since it needs Mesa 22.
TEST_CASE("Mesa 22's rusticl is refused, with the reason", "[.][rusticl]") {
  CHECK_ERROR(unavailable, "is refused: in Mesa 22, rusticl's clFinish does not wait",
              opencl_device());
}
