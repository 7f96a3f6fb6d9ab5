#include "tbb_compatibility.hpp"

#include <dlfcn.h>

#include "crosscast/sdk/detail/fork_safety.hpp"

namespace crosscast::cpu {

void supplement_old_tbb() {
  constexpr const char* added_in_2022 =
      "_ZN3tbb6detail2r127get_thread_reference_vertexEPNS0_2d126wait_tree_vertex_interfaceE";
  const sdk::detail::LoadLock lock;
  // A wheel's copy has another name, and hides nothing.
  void* tbb = ::dlopen("libtbb.so.12", RTLD_LAZY | RTLD_NOLOAD);
  if (tbb == nullptr) return;
  if (::dlsym(tbb, added_in_2022) == nullptr) {
    ::dlopen("$ORIGIN/tbb_supplement.so.0", RTLD_NOW | RTLD_GLOBAL);
  }
  ::dlclose(tbb);
}

}  // namespace crosscast::cpu
