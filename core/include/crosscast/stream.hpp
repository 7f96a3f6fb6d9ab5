#pragma once

#include <memory>
#include <utility>

#include "crosscast/array.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/device.hpp"

namespace crosscast {

namespace detail {
struct EventState;
class StreamState;
}  // namespace detail

/// A point in a stream's work.
class CROSSCAST_API Event {
 public:
  /// Whether all the work before it has run. It does not block.
  bool is_reached() const;
  /// As Stream::wait, for the work before it.
  void wait() const;

 private:
  friend struct detail::Access;
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}

  detail::Handle<detail::EventState> state_;
};

/// A queue of copies that run in order, beside the caller and beside other streams.
///
/// Nothing but the stream orders its work: wait for it before any other use of the arrays, the
/// synchronous functions included. It keeps those arrays alive. It is a shared handle, safe to use
/// from many threads, and the last one waits for what is left.
class CROSSCAST_API Stream {
 public:
  /// Any device has streams. On one with no queues of its own, such as the CPU, work is done by the
  /// time that it has been queued.
  explicit Stream(const Device& device);

  Device device() const;  ///< Where its work runs.

  /// Blocks until the work queued so far has run. Then, if any of it failed, it throws the first
  /// error, once, and forgets the others. The stream stays usable.
  void wait() const;

  Event record() const;  ///< An event that is reached when the work queued so far has run.
  /// Holds back later work until the event is reached. For an event of another device, it is the
  /// caller that waits.
  void order_after(const Event& event) const;

 private:
  friend struct detail::Access;
  explicit Stream(std::shared_ptr<detail::StreamState> state) : state_(std::move(state)) {}

  detail::Handle<detail::StreamState> state_;
};

/// As `copy`, after the stream's earlier work. Bad arguments throw at once, and a value that does
/// not fit throws at the wait.
///
/// It returns early when the copy is one step that the stream's device runs, such as a conversion
/// on that device or a transfer from its pinned memory. Any other copy needs the calling thread,
/// and is complete on return.
CROSSCAST_API void copy_async(const Array& source, const Array& destination, const Stream& stream,
                              const CopyOptions& options = {});
/// The same with a chosen rounding.
CROSSCAST_API void copy_rounded_async(const Array& source, const Array& destination,
                                      const Stream& stream, const Rounding& rounding,
                                      const CopyOptions& options = {});

}  // namespace crosscast
