#pragma once

#include <memory>
#include <string>

#include "kernel_interface.hpp"

namespace fake_cuda {

/// CUDA source, compiled for the host and loaded. Compiled objects are kept in the build tree.
class HostModule {
 public:
  /// Refuses with the compiler's messages.
  HostModule(const std::string& source, int architecture);

  /// Null if there is no such kernel.
  const KernelEntry* find(const std::string& kernel) const;

 private:
  struct Close {
    void operator()(void* library) const;
  };
  std::unique_ptr<void, Close> library_;
};

}  // namespace fake_cuda
