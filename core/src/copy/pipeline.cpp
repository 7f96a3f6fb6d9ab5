#include "copy/pipeline.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "backend/sink.hpp"
#include "copy/windows.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

DeviceState& owner_of(RuntimeState& runtime, const Place& place) {
  return place.device != nullptr ? *place.device : runtime.host();
}

/// The most elements that every staging chunk of the route can hold.
std::int64_t chunk_capacity(RuntimeState& runtime, const Route& route) {
  std::int64_t capacity = std::numeric_limits<std::int64_t>::max();
  for (std::size_t k = 1; k < route.steps.size(); ++k) {
    const Station& chunk = route.steps[k].from;
    capacity = std::min(capacity, owner_of(runtime, chunk.place).chunk_size() / chunk.dtype.size());
  }
  return capacity;
}

/// What the lanes share.
struct Job {
  RuntimeState& runtime;
  const Route& route;
  Memory source;
  Memory destination;
  Boxes boxes;
  Misfit& first_misfit;
  std::int64_t next_box = 0;
  const Entry* declined = nullptr;

  /// After a misfit, only boxes that could hold an earlier one are worth running.
  std::optional<Layout> take_box() {
    while (declined == nullptr && next_box < boxes.size()) {
      Layout box = boxes[next_box++];
      if (!first_misfit.found() || box.lowest_index() < first_misfit.index) return box;
    }
    return std::nullopt;
  }
};

/// Takes one box after another through the steps, with chunks and streams of its own.
class Lane {
 public:
  explicit Lane(Job& job) : job_(job), steps_(job.route.steps), misfits_(steps_.size()) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  /// An error may unwind past queued work, which must end before its chunks go to someone else.
  ~Lane() {
    Sink ignored;
    if (busy_ != nullptr) busy_->streams()->synchronize(streams_[busy_]->get(), &ignored);
  }

  /// Waits for what it queued last time, then works until it would have to wait again. Returns
  /// false when nothing is left.
  bool advance() {
    wait();
    while (true) {
      if (!box_ || next_step_ == steps_.size()) {
        if (busy_ != nullptr) return true;
        collect_misfits();
        box_ = job_.take_box();
        next_step_ = 0;
        if (!box_) return false;
      }
      DeviceState* queue = queue_of(steps_[next_step_]);
      if (busy_ != nullptr && busy_ != queue) return true;
      run_next_step(*box_, queue);
    }
  }

 private:
  /// The device on whose stream the step goes, or null if it runs within the call.
  static DeviceState* queue_of(const Step& step) {
    DeviceState* device = step.device();
    return device != nullptr && device->streams() != nullptr && !step.is_windowed() ? device
                                                                                    : nullptr;
  }

  void run_next_step(Layout layout, DeviceState* queue) {
    const std::size_t k = next_step_++;
    const Step& step = steps_[k];
    const bool is_first = k == 0;
    const bool is_last = k + 1 == steps_.size();
    // Chunks hold each source element once, and only the last step repeats them.
    if (!is_first) layout.pack(Side::source, step.from.dtype.size());
    if (!is_last) {
      layout.drop_repeats();
      layout.pack(Side::destination, step.to.dtype.size());
    }
    if (step.from.dtype == step.to.dtype) {
      for (Axis& axis : layout.axes) axis.index_stride = 0;
    }
    layout.simplify();

    const Memory source = is_first ? job_.source : chunk_after(k - 1);
    const Memory destination = is_last ? job_.destination : chunk_after(k);
    if (step.is_windowed()) return run_windowed_step(step, source, destination, layout);

    xc_stream* stream = nullptr;
    if (queue != nullptr) {
      if (!streams_[queue]) streams_[queue] = queue->lend_stream();
      stream = streams_[queue]->get();
      busy_ = queue;
    }
    if (!run_step(step, source, destination, layout, misfits_[k], stream)) {
      job_.declined = step.entry;
      next_step_ = steps_.size();
    }
  }

  Memory chunk_after(std::size_t step) {
    const Place& place = steps_[step].to.place;
    DeviceState& owner = owner_of(job_.runtime, place);
    if (step == chunks_.size()) chunks_.push_back(owner.lend_chunk(*place.container));
    return {chunks_[step]->get(), owner.chunk_size()};
  }

  void wait() {
    if (busy_ == nullptr) return;
    DeviceState& device = *std::exchange(busy_, nullptr);
    Sink sink;
    sink.check(device.streams()->synchronize(streams_[&device]->get(), &sink), device.name(),
               "finish a copy");
  }

  /// A step that fails still converts the elements before its misfit, so a later step's misfit is
  /// real whenever it comes earlier.
  void collect_misfits() {
    Misfit& first = job_.first_misfit;
    for (Misfit& misfit : misfits_) {
      if (misfit.found() && (!first.found() || misfit.index < first.index)) first = misfit;
      misfit = {};
    }
  }

  Job& job_;
  const std::vector<Step>& steps_;
  std::vector<Misfit> misfits_;
  std::vector<Pool<Buffer>::Lease> chunks_;
  std::map<DeviceState*, Pool<NativeStream>::Lease> streams_;

  std::optional<Layout> box_;
  std::size_t next_step_ = 0;
  DeviceState* busy_ = nullptr;  ///< Whose stream has unfinished work.
};

}  // namespace

const Entry* run_pipeline(RuntimeState& runtime, const Route& route, const Memory& source,
                          const Memory& destination, const Layout& layout, Misfit& misfit) {
  Job job{runtime,
          route,
          source,
          destination,
          Boxes::of_at_most(layout, chunk_capacity(runtime, route)),
          misfit};
  Lane first(job);
  Lane second(job);
  for (bool working = true; working;) {
    working = first.advance();
    working = second.advance() || working;
  }
  return job.declined;
}

}  // namespace crosscast::detail
