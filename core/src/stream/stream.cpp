#include "crosscast/stream.hpp"

#include "runtime/access.hpp"
#include "stream/stream_state.hpp"

namespace crosscast {
namespace {

using detail::Access;

std::shared_ptr<detail::StreamState> create_stream(const Device& device) {
  const auto& owner = Access::state(device);
  detail::NativeStream native(nullptr, nullptr);
  if (owner->streams() != nullptr) native = owner->create_stream();
  return std::make_shared<detail::StreamState>(owner.shared(), std::move(native), nullptr);
}

}  // namespace

bool Event::is_reached() const { return state_->stream->is_reached(*state_); }

void Event::wait() const { state_->stream->wait(*state_); }

Stream::Stream(const Device& device) : state_(create_stream(device)) {}

Device Stream::device() const { return Access::make<Device>(state_->device()); }

void Stream::wait() const { state_->wait(); }

Event Stream::record() const { return Access::make<Event>(state_->record()); }

void Stream::order_after(const Event& event) const { state_->order_after(*Access::state(event)); }

void copy_async(const Array& source, const Array& destination, const Stream& stream,
                const CopyOptions& options) {
  copy_rounded_async(source, destination, stream, {}, options);
}

void copy_rounded_async(const Array& source, const Array& destination, const Stream& stream,
                        const Rounding& rounding, const CopyOptions& options) {
  Access::state(stream)->copy(source, destination, options, rounding);
}

}  // namespace crosscast
