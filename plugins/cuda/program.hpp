#pragma once

#include <string>

#include "context.hpp"
#include "crosscast/kit/driver.hpp"

namespace crosscast::cuda {

/// A loaded module.
class Program final : public kit::Program {
 public:
  /// `image` is a cubin or PTX.
  Program(const Context& context, const std::string& image)
      : context_(context),
        module_(context.create(&DriverApi::cuModuleLoadData, &DriverApi::cuModuleUnload,
                               image.c_str())) {}

  CUfunction kernel(const char* name) const {
    CUfunction function = nullptr;
    context_.call(&DriverApi::cuModuleGetFunction, &function, module_.get(), name);
    return function;
  }

 private:
  const Context& context_;
  Context::Owned<CUmodule> module_;
};

}  // namespace crosscast::cuda
