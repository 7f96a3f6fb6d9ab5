#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "kit/context.hpp"
#include "kit/expressions/workspace.hpp"
#include "kit/process.hpp"
#include "kit/stream.hpp"

namespace crosscast::kit {

/// The host's numbers for a plugin's kinds of memory, in the order of MemoryKind.
using Containers = std::array<xc_container, 3>;

/// An open device, as the ABI sees it.
class Device final : public sdk::Device {
 public:
  Device(Owned<Context> context, const Containers& containers)
      : context_(std::move(context)), containers_(containers) {}

  void* allocate(xc_container container, std::int64_t size) override;
  void release(xc_container container, void* handle) noexcept override;
  void upload(const xc_transfer& transfer) override;
  void download(const xc_transfer& transfer) override;

  /// A copy whose destination is on this device. Returns XC_OK or XC_DOES_NOT_FIT.
  xc_status copy(const xc_copy& copy);

  /// See kit::with_queue.
  void with_queue(xc_stream* given, const std::function<void(Queue&)>& work);

  /// Runs work to its end, on a queue of the device's own.
  void in_workspace(const std::function<void(Workspace&)>& work);

  /// Throws in a forked child.
  Context& context();
  MemoryKind kind_of(xc_container container) const;

 private:
  /// Calls `work` with the given stream; or, if that is null, with one of the device's own, which
  /// `work` must leave finished.
  template <class Work>
  void on_stream(xc_stream* given, const Work& work);
  /// Gives a queue to `work`, and finishes it unless the stream was given.
  template <class Work>
  void on_queue(xc_stream* given, const Work& work);

  Owned<Context> context_;
  Containers containers_;
  std::mutex mutex_;
  std::vector<Owned<Stream>> idle_streams_;  ///< One for each thread that was here at once.
};

/// A driver with no compiler still moves bytes, so the host can stage what needs a kernel. If it is
/// the device itself that is unavailable, the first of those transfers says so.
template <class Work>
xc_status decline_without_compiler(const Work& work) {
  try {
    return work();
  } catch (const sdk::Failure& failure) {
    if (failure.status() != XC_UNAVAILABLE || is_child_of_driver_process()) throw;
    return XC_DECLINED;
  }
}

}  // namespace crosscast::kit
