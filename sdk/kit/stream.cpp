#include "kit/stream.hpp"

#include <array>
#include <cstring>
#include <exception>
#include <utility>

#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast::kit {
namespace {

constexpr std::size_t slot_count = 256;

}  // namespace

Stream::Stream(Context& context, std::unique_ptr<Queue> queue)
    : context_(context), queue_(std::move(queue)) {}

void Stream::prepare_reports() {
  if (report_) return;
  if (!context_.has_pinned_memory) {
    pageable_slots_.resize(slot_count);
  } else if (!pinned_slots_) {
    pinned_slots_ = context_.memory.borrow(MemoryKind::pinned, slot_count * sizeof(Report));
  }
  MemoryPool::Loan report = context_.memory.borrow(MemoryKind::device, sizeof(Report));
  queue_->upload(&(slot(next_number_) = Report()), {report.get()}, sizeof(Report));
  report_ = std::move(report);
}

Report& Stream::slot(std::uint64_t number) {
  Report* slots =
      pinned_slots_ ? static_cast<Report*>(pinned_slots_.get()) : pageable_slots_.data();
  return slots[number % slot_count];
}

void Stream::launch(const PlannedLaunch& planned, std::span<void* const> buffers) {
  const KernelKey& key = planned.key;
  queue_->launch({.program = context_.programs.get(key),
                  .kernel = key.kind == KernelKey::Kind::misfit ? "search" : "copy",
                  .groups = planned.groups,
                  .group_size = shape_of(context_.driver->target(), key).group_size,
                  .buffers = buffers,
                  .parameters = planned.parameters});
}

bool Stream::launch_copy(const xc_copy& copy) {
  const xc_operand& source = *copy.source;
  const xc_operand& destination = *copy.destination;
  if (source.dtype == destination.dtype && is_contiguous(copy)) {
    queue_->copy({source.handle, source.offset}, {destination.handle, destination.offset},
                 copy.layout->extents[0] * source.strides[0]);
    return false;
  }
  const bool can_fail =
      sdk::can_fail(sdk::format_of(source.dtype), sdk::format_of(destination.dtype),
                    static_cast<xc_mode>(copy.mode));
  if (can_fail) prepare_reports();
  // A kernel that cannot fail never touches the report, which may then be null.
  launch(plan_copy(context_.driver->target(), copy, context_.addressed),
         std::array{source.handle, destination.handle, report_.get()});
  return can_fail;
}

void Stream::launch_search(const xc_copy& copy) {
  for (const PlannedLaunch& pass : plan_search(context_.driver->target(), copy)) {
    launch(pass, std::array{copy.source->handle, report_.get()});
  }
  queue_->download({report_.get()}, &slot(next_number_), sizeof(Report));

  const std::scoped_lock lock(mutex_);
  awaited_.push_back({next_number_++, copy.misfit});
}

void Stream::queue_copy(const xc_copy& copy) {
  std::unique_lock lock(mutex_);
  const bool is_full = awaited_.size() == slot_count;
  lock.unlock();
  if (is_full) synchronize();
  if (launch_copy(copy)) launch_search(copy);
}

void Stream::run_copy(const xc_copy& copy) {
  if (launch_copy(copy)) {
    Report& report = slot(next_number_);
    queue_->download({report_.get()}, &report, sizeof(Report));
    queue_->finish();
    if (report.failed == 0) return;
    launch_search(copy);
  }
  synchronize();
}

template <class Wait>
void Stream::collect(std::uint64_t end, const Wait& wait) {
  std::exception_ptr failure;
  try {
    wait();
  } catch (...) {
    failure = std::current_exception();  // The host frees the misfits all the same.
  }
  const std::scoped_lock lock(mutex_);
  for (; !awaited_.empty() && awaited_.front().number < end; awaited_.pop_front()) {
    if (failure) continue;
    const Report& report = slot(awaited_.front().number);
    xc_misfit& misfit = *awaited_.front().misfit;
    misfit.index = report.index;
    std::memcpy(misfit.value, report.bits.data(), sizeof(report.bits));
  }
  if (failure) std::rethrow_exception(failure);
}

void Stream::synchronize() {
  collect(next_number_, [this] { queue_->finish(); });
}

std::unique_ptr<Stream::Checkpoint> Stream::record() {
  auto checkpoint = std::make_unique<Checkpoint>();
  checkpoint->stream = this;
  checkpoint->end = next_number_;
  checkpoint->event = non_null(queue_->record_event(), "Queue::record_event");
  return checkpoint;
}

void Stream::wait(Checkpoint& checkpoint) {
  collect(checkpoint.end, [&checkpoint] { checkpoint.event->wait(); });
}

}  // namespace crosscast::kit
