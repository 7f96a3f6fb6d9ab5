#include "driver.hpp"

#include "memory.hpp"
#include "program.hpp"
#include "queue.hpp"

namespace crosscast::cuda {

Driver::Driver(const DriverApi& api, const Hardware& hardware,
               const std::vector<std::string>& nvrtc_libraries)
    : hardware_(hardware),
      context_(api, hardware.device),
      target_{.dialect = kit::cuda_dialect({.has_ptx = true}),
              .max_parameter_size = 4096,
              .compute_units = hardware.multiprocessors} {
  try {
    compiler_ = Compiler::find(nvrtc_libraries, hardware.architecture);
    target_.compiler_identity = compiler_->identity();
  } catch (const sdk::Failure& failure) {
    why_no_compiler_ = failure.what();
    target_.dialect.compute_prelude.clear();
  }
}

void Driver::share_memory_with(const Context& peer) {
  const std::scoped_lock lock(mutex_);
  if (!peers_.insert(peer.device()).second) return;
  int is_possible = 0;
  call(context_.api(), &DriverApi::cuDeviceCanAccessPeer, &is_possible, peer.device(),
       context_.device());
  // A refusal costs only speed, or means that access is there already. It is never taken back,
  // since the rest of the process shares both contexts and may have come to rely on it.
  if (is_possible != 0) peer.attempt(&DriverApi::cuCtxEnablePeerAccess, context_.handle(), 0U);
}

void Driver::require_support(kit::MemoryKind kind) const {
  if (kind == kit::MemoryKind::managed && !hardware_.has_managed_memory) {
    throw sdk::Failure(XC_UNAVAILABLE,
                       "on this system the host cannot use managed memory while a kernel runs; use "
                       "cuda.device or cuda.pinned");
  }
}

void* Driver::allocate(kit::MemoryKind kind, std::int64_t size) {
  require_support(kind);
  return allocate_memory(context_, kind, size);
}

void Driver::release(kit::MemoryKind kind, void* handle) noexcept {
  release_memory(context_, kind, handle);
}

std::int64_t Driver::inspect_memory(kit::MemoryKind kind, void* handle) {
  require_support(kind);
  return cuda::inspect_memory(context_, hardware_.ordinal, kind, handle);
}

kit::CompileResult Driver::compile(const kit::CompileRequest& request) {
  if (!compiler_) throw sdk::Failure(XC_UNAVAILABLE, why_no_compiler_);
  const Compiler::Output output = compiler_->compile(request.source);
  return {load(output.image()), request.wants_binary ? output.image() : std::string()};
}

std::unique_ptr<kit::Program> Driver::load(const std::string& binary) {
  return std::make_unique<Program>(context_, binary);
}

std::unique_ptr<kit::Queue> Driver::create_queue() { return std::make_unique<Queue>(context_); }

std::unique_ptr<kit::Queue> Driver::wrap_queue(void* handle) {
  return std::make_unique<Queue>(context_, static_cast<CUstream>(handle));
}

void* Driver::native_handle(std::string_view name) {
  if (name == "context") return context_.handle();
  if (name == "device") return reinterpret_cast<void*>(std::intptr_t{context_.device()});
  throw sdk::Failure(XC_INVALID_ARGUMENT,
                     R"(there is no such handle; ask for "context" or "device")");
}

}  // namespace crosscast::cuda
