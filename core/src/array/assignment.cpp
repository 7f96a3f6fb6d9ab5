#include "array/assignment.hpp"

#include "crosscast/creation.hpp"
#include "crosscast/detail/interruptible.hpp"
#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

IterationSpace space_between(const Dims& source_shape, const Dims& source_strides,
                             const Dims& shape, const Dims& strides) {
  IterationSpace space(shape, Side::count);
  for (int axis = 0; axis < space.rank(); ++axis) {
    space.stride(Side::source, axis) = broadcast_stride(source_shape, source_strides, shape, axis);
  }
  space.set_operand(Side::destination, strides);
  space.pack(Side::index, 1);
  return space;
}

/// Host memory suits any runtime, so a device's own runtime takes the job.
RuntimeState& runtime_for(const ArrayState& source, const ArrayState& destination) {
  if (source.storage->memory_space().device == nullptr) return destination.runtime();
  if (destination.storage->memory_space().device != nullptr &&
      &source.runtime() != &destination.runtime()) {
    throw Error(ErrorCode::invalid_argument,
                "cannot copy between devices of two runtimes; go by way of a host array");
  }
  return source.runtime();
}

/// `can_fail` says whether the write may stop part of the way.
Memory memory_to_write(const ArrayState& array, bool can_fail) {
  const bool keeps_nothing = array.covers_storage() && !can_fail;
  return keeps_nothing ? array.storage->memory_to_overwrite().from(array.offset) : array.memory();
}

/// Requires a valid destination that is not empty, and a value of its dtype.
void write_everywhere(const ArrayState& destination, const ElementBytes& value) {
  Storage& storage = *destination.storage;
  if (const auto old = storage.constant_value()) {
    if (old->bytes == value.bytes) return;
    if (destination.covers_storage() && storage.set_constant_value(value)) return;
  }
  RoutedCopy(destination.runtime(), value.endpoint(), destination.endpoint(),
             space_between({}, {}, destination.shape, destination.strides), Mode::unchecked)
      .run(value.memory(), destination.memory());
}

}  // namespace

void require_writable(const ArrayState& array) {
  if (!array.writable) {
    throw Worded<>(
        ErrorCode::invalid_argument,
        "cannot write to a read-only array (const data, a broadcast view, or a file mapped "
        "for reading); " +
            clone_advice("it first"));
  }
}

void require_destination(const ArrayState& array) {
  require_writable(array);
  if (overlaps_itself(array)) {
    throw Error(ErrorCode::invalid_argument,
                "cannot write to an array whose elements overlap one another: shape " +
                    to_string(array.shape) + ", byte strides " + to_string(array.strides));
  }
}

Array lanes_to_copy(const Array& source, const Array& destination) {
  const int lanes = destination.dtype().lanes();
  if (source.dtype().lanes() == lanes) return source.as_lanes();
  if (source.dtype().lanes() > 1) {
    throw Error(ErrorCode::invalid_argument,
                "cannot copy " + std::string(source.dtype().name()) + " to " +
                    std::string(destination.dtype().name()) +
                    ": their lanes differ; as_lanes makes an axis of them");
  }
  ArrayView repeated = state_of(source);
  repeated.shape.push_back(1);
  repeated.strides.push_back(0);
  return make_array(std::move(repeated));
}

void fill(const ArrayState& destination, const ElementBytes& value, Mode mode) {
  require_destination(destination);
  const ElementBytes converted = value.to(destination.runtime(), destination.dtype, mode);
  if (destination.size > 0) write_everywhere(destination, converted);
}

void throw_misfit(const ArrayState& source, const ArrayState& destination, Mode mode,
                  const Misfit& misfit) {
  const Dims index = unravel(misfit.index, destination.shape);
  ElementBytes value = ElementBytes::of(misfit);
  if (value.dtype != source.dtype) {
    // A later step of a chain failed, and saw the value only after an earlier one had changed it.
    std::int64_t offset = source.offset;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      offset +=
          index[axis] * broadcast_stride(source.shape, source.strides, destination.shape, axis);
    }
    value = read_first(ArrayState({source.storage, source.dtype, {}, {}, offset}));
  }
  throw value.misfit_error(source.runtime(), destination.dtype, mode, index);
}

Assignment::Assignment(const ArrayState& source, const ArrayState& destination,
                       const CopyOptions& options, const Rounding& rounding)
    : options_(options),
      rounding_(canonical_rounding(source.dtype, destination.dtype, options.mode, rounding)) {
  require_destination(destination);
  require_broadcast("copy", source.shape, destination.shape);
  if (destination.size == 0) return;
  overlap_ = overlap_of(source, destination);
  if (overlap_ == Overlap::identical) return;

  RuntimeState& runtime = runtime_for(source, destination);
  const Dims& shape = destination.shape;
  const auto convert_to = [&](const Dims& strides) {
    conversion_.emplace(runtime, source.endpoint(), destination.endpoint(),
                        space_between(source.shape, source.strides, shape, strides), options_.mode,
                        options.allow_staging, rounding_);
  };
  const bool needs_temporary =
      overlap_ != Overlap::none ||
      (options.all_or_nothing && can_fail(source.dtype, destination.dtype, options_.mode));
  if (!needs_temporary) {
    convert_to(destination.strides);
    return;
  }
  const Dims dense = contiguous_strides(shape, destination.dtype.size());
  convert_to(dense);
  write_back_.emplace(runtime, destination.endpoint(), destination.endpoint(),
                      space_between(shape, dense, shape, destination.strides), options_.mode,
                      options.allow_staging);
}

bool Assignment::must_expand(const ArrayState& source, const ArrayState& destination) const {
  if (!rounding_.is_stochastic()) return false;
  return source.storage->is_constant() ||
         space_between(source.shape, source.strides, destination.shape, destination.strides)
             .revisits(Side::source);
}

void Assignment::run(const ArrayState& source, const ArrayState& destination) const {
  if (!conversion_) return;
  if (must_expand(source, destination)) {
    const Array expanded =
        empty(Access::make<Device>(destination.storage->device()), destination.shape, source.dtype);
    copy(make_array(source), expanded, {.allow_staging = options_.allow_staging});
    return Assignment(state_of(expanded), destination, options_, rounding_)
        .run(state_of(expanded), destination);
  }
  if (source.storage->is_constant()) {
    const Dims first = unravel(0, destination.shape);
    return write_everywhere(
        destination, read_first(source).to(runtime_for(source, destination), destination.dtype,
                                           options_.mode, first, rounding_));
  }
  const auto convert_into = [&, &conversion = *conversion_](const Memory& target) {
    const Misfit misfit = conversion.run(source.memory(), target);
    if (misfit.found()) throw_misfit(source, destination, options_.mode, misfit);
  };
  if (!write_back_) {
    return convert_into(
        memory_to_write(destination, can_fail(source.dtype, destination.dtype, options_.mode)));
  }
  const Storage& storage = *destination.storage;
  const Buffer buffer =
      storage.device()->allocate(*storage.memory_space().container, destination.size_bytes);
  const Memory temporary{buffer.get(), destination.size_bytes};
  convert_into(temporary);
  const Interruptible in_full(nullptr);
  write_back_->run(temporary, memory_to_write(destination, /*can_fail=*/false));
}

bool Assignment::queue(const ArrayState& source, const ArrayState& destination,
                       const DeviceState& device, xc_stream* stream, Misfit& misfit) const {
  if (!conversion_) return true;
  const Route& route = conversion_->route();
  const bool is_one_step_there =
      !write_back_ && !route.is_staged() && route.steps.front().device() == &device;
  const auto memory_of = [](const ArrayState& array) {
    return array.storage->memory_without_waiting().from(array.offset);
  };
  return is_one_step_there && !source.storage->is_constant() && !must_expand(source, destination) &&
         conversion_->queue(memory_of(source), memory_of(destination), misfit, stream);
}

std::vector<const Route*> Assignment::routes() const {
  std::vector<const Route*> routes;
  if (conversion_) routes.push_back(&conversion_->route());
  if (write_back_) routes.push_back(&write_back_->route());
  return routes;
}

}  // namespace crosscast::detail
