#include "queue.hpp"

#include <vector>

#include "driver.hpp"
#include "program.hpp"

namespace crosscast::cuda {
namespace {

/// Host and device memory lie in one address space, where the driver can tell which is which.
CUdeviceptr unified(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }
CUdeviceptr unified(kit::Location location) { return unified(location.handle) + location.offset; }

}  // namespace

Event::Event(const Context& context)
    : context_(context),
      event_(context.create(&DriverApi::cuEventCreate, &DriverApi::cuEventDestroy,
                            CU_EVENT_DISABLE_TIMING)) {}

void Event::place(CUstream stream) {
  context_.call(&DriverApi::cuEventRecord, event_.get(), stream);
}

void Event::hold_back(CUstream stream) {
  context_.call(&DriverApi::cuStreamWaitEvent, stream, event_.get(), CU_EVENT_WAIT_DEFAULT);
}

bool Event::is_reached() {
  const CUresult result = context_.attempt(&DriverApi::cuEventQuery, event_.get());
  if (result == CUDA_ERROR_NOT_READY) return false;
  check(context_.api(), result, "cuEventQuery");
  return true;
}

void Event::wait() { context_.call(&DriverApi::cuEventSynchronize, event_.get()); }

Queue::Queue(const Context& context)
    : context_(context),
      owned_(context.create(&DriverApi::cuStreamCreate, &DriverApi::cuStreamDestroy,
                            CU_STREAM_DEFAULT)),
      stream_(owned_.get()) {}

Queue::Queue(const Context& context, CUstream stream) : context_(context), stream_(stream) {
  // A default stream belongs to whichever context is current, so it passes.
  CUcontext owner = nullptr;
  context_.call(&DriverApi::cuStreamGetCtx, stream_, &owner);
  if (owner != context_.handle()) {
    throw sdk::Failure(XC_INVALID_ARGUMENT,
                       "the stream belongs to another device or context; create it in this "
                       "device's primary context, as the CUDA runtime does after cudaSetDevice");
  }
  if (reinterpret_cast<std::uintptr_t>(stream_) == per_thread_stream) {
    latest_ = std::make_unique<Event>(context_);
  }
}

template <class Submit>
void Queue::in_order(const Submit& submit) {
  if (latest_) latest_->hold_back(stream_);
  submit();
  if (latest_) latest_->place(stream_);
}

void Queue::copy_bytes(CUdeviceptr source, CUdeviceptr destination, std::int64_t size) {
  in_order([&] { context_.call(&DriverApi::cuMemcpyAsync, destination, source, size, stream_); });
}

void Queue::upload(const void* source, kit::Location destination, std::int64_t size) {
  copy_bytes(unified(source), unified(destination), size);
}

void Queue::download(kit::Location source, void* destination, std::int64_t size) {
  copy_bytes(unified(source), unified(destination), size);
}

void Queue::copy(kit::Location source, kit::Location destination, std::int64_t size) {
  copy_bytes(unified(source), unified(destination), size);
}

void Queue::copy_from_peer(kit::Driver& peer, kit::Location source, kit::Location destination,
                           std::int64_t size) {
  auto& owner = static_cast<Driver&>(peer);
  if (owner.context().handle() == context_.handle()) return copy(source, destination, size);
  owner.share_memory_with(context_);
  in_order([&] {
    context_.call(&DriverApi::cuMemcpyPeerAsync, unified(destination), context_.handle(),
                  unified(source), owner.context().handle(), size, stream_);
  });
}

void Queue::launch(const kit::Launch& launch) {
  // The driver takes the address of each argument, and has copied them all when it returns.
  std::vector<const void*> arguments;
  arguments.reserve(launch.buffers.size() + 1);
  for (void* const& buffer : launch.buffers) arguments.push_back(static_cast<const void*>(&buffer));
  arguments.push_back(launch.parameters.data());

  CUfunction kernel = static_cast<const Program&>(launch.program).kernel(launch.kernel);
  in_order([&] {
    context_.call(&DriverApi::cuLaunchKernel, kernel, static_cast<unsigned>(launch.groups), 1U, 1U,
                  static_cast<unsigned>(launch.group_size), 1U, 1U, /*sharedMemBytes=*/0U, stream_,
                  const_cast<void**>(arguments.data()), /*extra=*/nullptr);
  });
}

void Queue::finish() {
  if (latest_) latest_->wait();
  context_.call(&DriverApi::cuStreamSynchronize, stream_);
}

std::unique_ptr<kit::Event> Queue::record_event() {
  auto event = std::make_unique<Event>(context_);
  in_order([&] { event->place(stream_); });
  return event;
}

void Queue::order_after(kit::Event& event) {
  in_order([&] { static_cast<Event&>(event).hold_back(stream_); });
}

}  // namespace crosscast::cuda
