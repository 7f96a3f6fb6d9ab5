#include "installed_drivers.hpp"

#include <dlfcn.h>
#include <glob.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <sstream>

namespace crosscast::opencl {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise = {}) {
  const char* value = ::secure_getenv(name);
  return value != nullptr && value[0] != '\0' ? value : otherwise;
}

/// A pattern for the .icd files that the loader reads. $OCL_ICD_VENDORS names a folder or one file.
std::string icd_files(const fs::path& vendors) {
  const fs::path folder = variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
  if (vendors.extension() != ".icd") return (vendors.empty() ? folder : vendors) / "*.icd";
  return vendors.has_parent_path() ? vendors : folder / vendors;
}

bool load_for_good(const char* library, int scope) {
  return ::dlopen(library, RTLD_NOW | scope) != nullptr;
}

}  // namespace

std::vector<std::string> installed_drivers() {
  std::vector<std::string> drivers;
  std::istringstream listed(variable("OCL_ICD_FILENAMES"));
  for (std::string library; std::getline(listed, library, ':');) drivers.push_back(library);

  const fs::path vendors = variable("OCL_ICD_VENDORS");
  const bool is_library =
      vendors.extension() != ".icd" && vendors.filename().string().find(".so") != std::string::npos;
  if (is_library) drivers.push_back(vendors);

  glob_t files{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&files, ::globfree);
  ::glob(icd_files(vendors).c_str(), 0, nullptr, &files);
  for (const char* file : std::span(files.gl_pathv, files.gl_pathc)) {
    std::getline(std::ifstream(file), drivers.emplace_back());
  }
  std::erase(drivers, "");
  return drivers;
}

void prepare_to_load(const std::string& driver) {
  const bool uses_tbb = fs::path(driver).filename().string().starts_with("libintelocl.");
  if (!uses_tbb || load_for_good(driver.c_str(), RTLD_LOCAL)) return;
  // Either an older oneTBB hides the driver's own, or that one needs a newer libstdc++ than the
  // process has. In both cases the system's will do.
  if (load_for_good("libtbb.so.12", RTLD_LOCAL)) {
    load_for_good("$ORIGIN/tbb_supplement.so.0", RTLD_GLOBAL);
  }
}

std::optional<std::string> load_failure(const std::string& driver) {
  void* library = ::dlopen(driver.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    return "the driver " + driver + " did not load (" + ::dlerror() +
           "): install it again, or put the libraries that it needs in $LD_LIBRARY_PATH";
  }
  ::dlclose(library);
  return std::nullopt;
}

}  // namespace crosscast::opencl
