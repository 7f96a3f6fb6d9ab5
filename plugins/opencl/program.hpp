#pragma once

#include <map>
#include <mutex>
#include <string>

#include "crosscast/kit/driver.hpp"
#include "handles.hpp"

namespace crosscast::opencl {

class Program final : public kit::Program {
 public:
  /// Builds a program that was created from source or from a binary.
  Program(Owned<cl_program> program, cl_device_id device, const std::string& options);

  /// Empty if the driver gives none.
  std::string binary() const;
  void launch(cl_command_queue queue, const kit::Launch& launch) const;

 private:
  Owned<cl_program> program_;
  cl_device_id device_;
  /// A kernel object holds its arguments, so only one thread at a time may set and launch one.
  mutable std::mutex mutex_;
  mutable std::map<std::string, Owned<cl_kernel>> kernels_;
};

}  // namespace crosscast::opencl
