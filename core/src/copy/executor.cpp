#include "copy/executor.hpp"

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "backend/sink.hpp"
#include "crosscast/detail/interruptible.hpp"
#include "crosscast/sdk/detail/first_failure.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

DeviceState& owner_of(RuntimeState& runtime, const MemorySpace& memory_space) {
  return memory_space.device != nullptr ? *memory_space.device : runtime.host();
}

/// What the two slots share.
struct Execution {
  RuntimeState& runtime;
  const IterationSpace& space;
  sdk::detail::Tiling tiles;
  std::span<const Stage> stages;
  sdk::detail::FirstFailure<Misfit> failure = {};
  std::int64_t next_tile = 0;
  bool is_declined = false;

  std::optional<IterationSpace> take_tile() {
    if (Interruptible::is_interrupted()) Interruptible::rethrow_interruption();
    while (next_tile < tiles.size()) {
      const sdk::detail::Tile tile = tiles[next_tile++];
      if (failure.could_be_at(space.lowest(space.operand_count() - 1, tile))) {
        return space.within(tile);
      }
    }
    return std::nullopt;
  }
};

/// Takes one tile after another through the stages, with chunks and streams of its own.
class RunningSlot final : public BufferSlot {
 public:
  RunningSlot(Execution& execution, int number)
      : execution_(execution),
        number_(number),
        tile_({}, 0),
        misfits_(execution.stages.size()),
        next_stage_(execution.stages.size()) {}
  RunningSlot(const RunningSlot&) = delete;
  RunningSlot& operator=(const RunningSlot&) = delete;

  /// An error may unwind past queued work, which must end before its chunks go to someone else.
  ~RunningSlot() {
    Sink ignored;
    if (busy_ != nullptr) busy_->streams()->synchronize(streams_[busy_]->get(), &ignored);
  }

  int number() const override { return number_; }
  const IterationSpace& tile() const override { return tile_; }
  bool has_misfit() const override { return has_misfit_; }

  Memory chunk(std::size_t number, const MemorySpace& memory_space) override {
    DeviceState& owner = owner_of(execution_.runtime, memory_space);
    if (number == chunks_.size()) chunks_.push_back(owner.lend_chunk(*memory_space.container));
    return {chunks_[number]->get(), owner.chunk_size()};
  }

  /// Waits for what it queued last time, then works until it would have to wait again. Returns
  /// false when nothing is left.
  bool advance(const RunningSlot& other) {
    wait();
    while (!execution_.is_declined) {
      if (next_stage_ == execution_.stages.size()) {
        if (busy_ != nullptr) return true;
        if (!start_next_tile()) return false;
      }
      const Stage& stage = execution_.stages[next_stage_];
      const bool is_queued = stage.device != nullptr && stage.device->streams() != nullptr;
      const bool needs_queued_work = busy_ != nullptr && busy_ != stage.device;
      const bool would_overtake =
          other.tile_number_ < tile_number_ && other.next_stage_ <= next_stage_;
      if (needs_queued_work || would_overtake) return true;

      Misfit& misfit = misfits_[next_stage_++];
      if (!stage.run(*this, misfit, is_queued ? stream_on(*stage.device) : nullptr)) {
        execution_.is_declined = true;
      }
      if (!is_queued && misfit.found()) has_misfit_ = true;
    }
    return false;
  }

 private:
  bool start_next_tile() {
    // A stage that fails still converts the elements before its misfit, so a later stage's misfit
    // is real whenever it comes earlier.
    for (Misfit& misfit : misfits_) {
      if (misfit.found()) execution_.failure.report(misfit.index, misfit);
      misfit = {};
    }
    const std::optional<IterationSpace> tile = execution_.take_tile();
    if (!tile) return false;
    tile_ = *tile;
    tile_number_ = execution_.next_tile;
    next_stage_ = 0;
    has_misfit_ = false;
    return true;
  }

  xc_stream* stream_on(DeviceState& device) {
    Pool<NativeStream>::Lease& stream = streams_[&device];
    if (!stream) stream = device.lend_stream();
    busy_ = &device;
    return stream->get();
  }

  void wait() {
    if (busy_ == nullptr) return;
    DeviceState& device = *std::exchange(busy_, nullptr);
    Sink sink;
    sink.check(device.streams()->synchronize(streams_[&device]->get(), &sink), device.name(),
               "finish a copy");
  }

  Execution& execution_;
  int number_;
  std::vector<Pool<Buffer>::Lease> chunks_;
  std::map<DeviceState*, Pool<NativeStream>::Lease> streams_;
  DeviceState* busy_ = nullptr;  ///< Whose stream has unfinished work.

  IterationSpace tile_;
  std::int64_t tile_number_ = 0;
  std::vector<Misfit> misfits_;  ///< One for each stage.
  bool has_misfit_ = false;
  std::size_t next_stage_;
};

}  // namespace

std::int64_t chunk_size(RuntimeState& runtime, const MemorySpace& memory_space) {
  return owner_of(runtime, memory_space).chunk_size();
}

bool run_stages(RuntimeState& runtime, const IterationSpace& space,
                const sdk::detail::AxisValues& tile_shape, std::span<const Stage> stages,
                Misfit& misfit) {
  Execution execution{runtime, space, {space.extents(), tile_shape}, stages};
  RunningSlot first(execution, 0);
  RunningSlot second(execution, 1);
  for (bool is_working = true; is_working;) {
    is_working = first.advance(second);
    is_working = second.advance(first) || is_working;
  }
  misfit = execution.failure.get().value_or(Misfit());
  return !execution.is_declined;
}

}  // namespace crosscast::detail
