#include "shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "crosscast/sdk/plugin.hpp"

namespace crosscast::cuda {

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw sdk::Failure(XC_UNAVAILABLE, ::dlerror());
  const link_map* loaded = nullptr;
  const bool is_known = ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0;
  file_ = is_known ? loaded->l_name : name.c_str();
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) {
    throw sdk::Failure(XC_UNAVAILABLE, file_.string() + " has no function " + name +
                                           ", so it is too old or is another library");
  }
  return address;
}

}  // namespace crosscast::cuda
