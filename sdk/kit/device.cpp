#include "kit/device.hpp"

#include <algorithm>
#include <optional>

#include "crosscast/sdk/detail/float_environment.hpp"

namespace crosscast::kit {

Context& Device::context() {
  refuse_forked_child();
  return *context_;
}

MemoryKind Device::kind_of(xc_container container) const {
  return static_cast<MemoryKind>(std::ranges::find(containers_, container) - containers_.begin());
}

void* Device::allocate(xc_container container, std::int64_t size) {
  const sdk::detail::DefaultFloatEnvironment environment;
  return context().memory.allocate(kind_of(container), size);
}

void Device::release(xc_container container, void* handle) noexcept {
  const sdk::detail::DefaultFloatEnvironment environment;
  if (!is_child_of_driver_process()) context_->memory.release(kind_of(container), handle);
}

template <class Work>
void Device::on_stream(xc_stream* given, const Work& work) {
  const sdk::detail::DefaultFloatEnvironment environment;
  Context& shared = context();
  if (given != nullptr) return work(sdk::from_opaque<Stream>(given));

  Owned<Stream> stream;
  if (const std::scoped_lock lock(mutex_); !idle_streams_.empty()) {
    stream = std::move(idle_streams_.back());
    idle_streams_.pop_back();
  }
  if (!stream) stream.reset(new Stream(shared, shared.create_queue()));
  try {
    work(*stream);
  } catch (...) {
    // What was queued before the failure must end before the caller's memory can go. If that fails
    // as well, it is the graver news.
    stream->synchronize();
    throw;
  }
  const std::scoped_lock lock(mutex_);
  idle_streams_.push_back(std::move(stream));
}

template <class Work>
void Device::on_queue(xc_stream* given, const Work& work) {
  on_stream(given, [&](Stream& stream) {
    work(stream.queue());
    if (given == nullptr) stream.queue().finish();
  });
}

void Device::with_queue(xc_stream* given, const std::function<void(Queue&)>& work) {
  on_queue(given, work);
}

void Device::in_workspace(const std::function<void(Workspace&)>& work) {
  const sdk::detail::DefaultFloatEnvironment environment;
  std::optional<Workspace> workspace;  // It is out here to outlive the wait that follows a failure.
  on_queue(nullptr, [&](Queue& queue) { work(workspace.emplace(*context_, queue)); });
}

void Device::upload(const xc_transfer& transfer) {
  on_queue(transfer.stream, [&](Queue& queue) {
    queue.upload(transfer.host, {transfer.handle, transfer.offset}, transfer.size);
  });
}

void Device::download(const xc_transfer& transfer) {
  on_queue(transfer.stream, [&](Queue& queue) {
    queue.download({transfer.handle, transfer.offset}, transfer.host, transfer.size);
  });
}

xc_status Device::copy(const xc_copy& copy) {
  const xc_operand& source = *copy.source;
  const xc_operand& destination = *copy.destination;
  if (source.device != destination.device) {
    Driver& peer = *sdk::from_opaque<Device>(source.device).context().driver;
    on_queue(copy.stream, [&](Queue& queue) {
      queue.copy_from_peer(peer, {source.handle, source.offset},
                           {destination.handle, destination.offset},
                           copy.layout->extents[0] * source.strides[0]);
    });
    return XC_OK;
  }
  if (copy.stream != nullptr) {
    on_stream(copy.stream, [&](Stream& stream) { stream.queue_copy(copy); });
    return XC_OK;
  }
  on_stream(nullptr, [&](Stream& stream) { stream.run_copy(copy); });
  return copy.misfit->index >= 0 ? XC_DOES_NOT_FIT : XC_OK;
}

}  // namespace crosscast::kit
