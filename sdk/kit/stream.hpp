#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "kit/context.hpp"
#include "kit/launches.hpp"

namespace crosscast::kit {

/// A queue, and the way by which misfits come back from the copies on it.
class Stream : public sdk::Object<xc_stream> {
 public:
  Stream(Context& context, std::unique_ptr<Queue> queue);

  Queue& queue() { return *queue_; }

  /// Queues a copy on the device. Its misfit is filled in by the wait that follows it.
  void queue_copy(const xc_copy& copy);
  /// Runs a copy to its end, which spares it the search for a misfit unless there is one.
  void run_copy(const xc_copy& copy);

  void synchronize();

  /// A driver's event, and how many reports have arrived once it is reached.
  struct Checkpoint : sdk::Object<xc_event> {
    Stream* stream = nullptr;
    std::uint64_t end = 0;  ///< It comes after the reports with lower numbers.
    std::unique_ptr<Event> event;
  };
  std::unique_ptr<Checkpoint> record();
  void wait(Checkpoint& checkpoint);

 private:
  struct AwaitedReport {
    std::uint64_t number;
    xc_misfit* misfit;
  };

  /// Returns whether the copy can fail.
  bool launch_copy(const xc_copy& copy);
  void launch_search(const xc_copy& copy);
  void launch(const PlannedLaunch& planned, std::span<void* const> buffers);

  void prepare_reports();
  Report& slot(std::uint64_t number);
  /// Calls `wait`, after which the reports below `end` have arrived, and hands them over.
  template <class Wait>
  void collect(std::uint64_t end, const Wait& wait);

  Context& context_;
  std::unique_ptr<Queue> queue_;
  MemoryPool::Loan report_;  ///< On the device. The queue's order lets every copy use the same one.
  /// A ring of reports on their way to the host. It is pinned, if the platform has such memory.
  MemoryPool::Loan pinned_slots_;
  std::vector<Report> pageable_slots_;
  std::uint64_t next_number_ = 0;

  std::mutex mutex_;  ///< An event may be waited for while another thread queues.
  std::deque<AwaitedReport> awaited_;
};

}  // namespace crosscast::kit
