#pragma once

#include <memory>
#include <type_traits>

#include "status.hpp"

namespace crosscast::cuda {

/// A reference to a device's primary context: the one that the CUDA runtime uses, and so PyTorch
/// and CuPy. It is current only for the length of each call, so the thread's own context stays.
class Context {
 public:
  Context(const DriverApi& api, CUdevice device) : api_(api), device_(device) {
    cuda::call(api_, &DriverApi::cuDevicePrimaryCtxRetain, &handle_, device_);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { api_.cuDevicePrimaryCtxRelease(device_); }

  const DriverApi& api() const { return api_; }
  CUdevice device() const { return device_; }
  CUcontext handle() const { return handle_; }

  /// Calls one of the driver's functions in this context, and gives its result.
  template <class Signature, class... Arguments>
  CUresult attempt(Function<Signature> DriverApi::* function,
                   Arguments... arguments) const noexcept {
    // A push may only be passing on the error of earlier work, and a wait or a release that was
    // skipped for that would leave memory in use.
    CUresult pushed = api_.cuCtxPushCurrent(handle_);
    if (pushed != CUDA_SUCCESS) pushed = api_.cuCtxPushCurrent(handle_);
    if (pushed != CUDA_SUCCESS) return pushed;
    const CUresult result = (api_.*function)(arguments...);
    CUcontext popped = nullptr;
    api_.cuCtxPopCurrent(&popped);
    return result;
  }

  /// The same, but a failure throws.
  template <class Signature, class... Arguments>
  void call(Function<Signature> DriverApi::* function, Arguments... arguments) const {
    check(api_, attempt(function, arguments...), (api_.*function).name());
  }

  /// Destroying fails only once the context is lost, and the object with it.
  template <class Handle>
  struct Destroy {
    const Context* context = nullptr;
    Function<CUresult(Handle)> DriverApi::* function = nullptr;
    void operator()(Handle handle) const noexcept { context->attempt(function, handle); }
  };
  /// A stream, an event or a module. The context must outlive it.
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<Handle>>;

  template <class Handle, class Argument>
  Owned<Handle> create(Function<CUresult(Handle*, Argument)> DriverApi::* function,
                       Function<CUresult(Handle)> DriverApi::* destroy,
                       std::type_identity_t<Argument> argument) const {
    Handle created = nullptr;
    call(function, &created, argument);
    return Owned<Handle>(created, {this, destroy});
  }

 private:
  const DriverApi& api_;
  CUdevice device_;
  CUcontext handle_ = nullptr;
};

}  // namespace crosscast::cuda
