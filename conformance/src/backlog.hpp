// Work that keeps a stream busy.
//
// A missing wait shows only if the work that it should have waited for is still to be done. So the
// cases put that work behind a backlog.
#pragma once

#include <cstdint>

#include "case.hpp"
#include "crosscast/array.hpp"
#include "crosscast/stream.hpp"

namespace crosscast::conformance {

bool has_streams(const Device& device);

/// Host memory whose transfers a stream queues, if the device has any such. A staged copy would be
/// complete on return, and so would need no wait.
Array transferable_bytes(const Device& device, std::int64_t size);

/// How often a race is run. One wrong turn fails it.
inline int turns_of_a_race(const Context& context) { return context.effort(4, 4, 32); }

/// Transfers that keep a stream busy for much longer than anything else in a case takes. It
/// measures how many it takes for work that does not wait to overtake them.
///
/// They all go one way. A plugin may finish the stream's work in each upload or in each download,
/// so a transfer is sure to be held back only by a backlog of its own direction.
class Backlog {
 public:
  static Backlog of_uploads(const Device& device) { return {device, true}; }
  static Backlog of_downloads(const Device& device) { return {device, false}; }

  void queue(const Stream& stream) const;

 private:
  Backlog(const Device& device, bool uploads);

  /// Whether a stream that waits for nothing finishes while another is still at the backlog.
  bool is_overtaken(const Device& device) const;

  Array source_;
  Array destination_;
  int length_ = 0;
};

}  // namespace crosscast::conformance
