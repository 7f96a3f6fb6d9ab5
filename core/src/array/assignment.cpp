#include "array/assignment.hpp"

#include "array/overlap.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

/// Where an array's elements are, without its storage.
struct Geometry {
  const Dims& shape;
  const Dims& strides;
  std::int64_t offset;
};

Geometry geometry_of(const ArrayState& array) { return {array.shape, array.strides, array.offset}; }

Layout layout_between(const Geometry& source, const Geometry& destination) {
  Layout layout;
  layout.source_offset = source.offset;
  layout.destination_offset = destination.offset;
  const Dims& shape = destination.shape;
  // The order of the axes is free, since a pass sorts them.
  std::int64_t index_stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; index_stride *= shape[axis]) {
    layout.axes.push_back({shape[axis], broadcast_stride(source.shape, source.strides, shape, axis),
                           destination.strides[axis], index_stride});
  }
  return layout;
}

/// Host memory suits any runtime, so a device's own runtime takes the job.
RuntimeState& runtime_for(const ArrayState& source, const ArrayState& destination) {
  if (source.storage->place().device == nullptr) return destination.runtime();
  if (destination.storage->place().device != nullptr &&
      &source.runtime() != &destination.runtime()) {
    throw Error(ErrorCode::invalid_argument,
                "cannot copy between devices of two runtimes; go by way of a host array");
  }
  return source.runtime();
}

/// `can_fail` says whether the write may stop part of the way.
const Memory& memory_to_write(const ArrayState& array, bool can_fail) {
  Storage& storage = *array.storage;
  return array.covers_storage() && !can_fail ? storage.memory_to_overwrite() : storage.memory();
}

/// Requires a valid destination that is not empty, and a value of its dtype.
void write_everywhere(const ArrayState& destination, const ElementBytes& value) {
  Storage& storage = *destination.storage;
  if (const auto old = storage.constant_value()) {
    if (old->bytes == value.bytes) return;
    if (destination.covers_storage() && storage.set_constant_value(value)) return;
  }
  const Dims none;
  Pass(destination.runtime(), value.endpoint(), destination.endpoint(),
       layout_between({none, none, 0}, geometry_of(destination)), Mode::unchecked)
      .run(value.memory(), storage.memory());
}

}  // namespace

void require_writable(const ArrayState& array) {
  if (!array.writable) {
    throw Error(ErrorCode::invalid_argument,
                "cannot write to a read-only array (const data, a broadcast view, or a file mapped "
                "for reading); clone it first");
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
  throw ConversionError(
      {index, value.to_scalar(source.runtime()), source.dtype, destination.dtype, mode});
}

Assignment::Assignment(const ArrayState& source, const ArrayState& destination,
                       const CopyOptions& options)
    : source_(source), destination_(destination), mode_(options.mode) {
  require_destination(destination);
  require_broadcast("copy", source.shape, destination.shape);
  if (destination.size == 0) return;
  const Overlap overlap = overlap_of(source, destination);
  if (overlap == Overlap::identical) return;

  RuntimeState& runtime = runtime_for(source, destination);
  const auto plan = [&](std::optional<Pass>& pass, const Endpoint& from, const Layout& layout) {
    pass.emplace(runtime, from, destination.endpoint(), layout, mode_, options.allow_staging);
  };
  if (overlap == Overlap::none &&
      !(options.all_or_nothing && can_fail(source.dtype, destination.dtype, mode_))) {
    plan(conversion_, source.endpoint(),
         layout_between(geometry_of(source), geometry_of(destination)));
    return;
  }
  const Dims dense = contiguous_strides(destination.shape, destination.dtype.size());
  const Geometry temporary{destination.shape, dense, 0};
  plan(conversion_, source.endpoint(), layout_between(geometry_of(source), temporary));
  plan(write_back_, destination.endpoint(), layout_between(temporary, geometry_of(destination)));
}

void Assignment::run() const {
  if (!conversion_) return;
  if (source_.storage->is_constant()) {
    const Dims first = unravel(0, destination_.shape);
    return write_everywhere(destination_, read_first(source_).to(runtime_for(source_, destination_),
                                                                 destination_.dtype, mode_, first));
  }
  const auto convert_into = [this, &conversion = *conversion_](const Memory& target) {
    check(conversion.run(source_.storage->memory(), target));
  };
  if (!write_back_) {
    return convert_into(
        memory_to_write(destination_, can_fail(source_.dtype, destination_.dtype, mode_)));
  }
  const Storage& storage = *destination_.storage;
  const Buffer buffer =
      storage.device()->allocate(*storage.place().container, destination_.size_bytes);
  const Memory temporary{buffer.get(), destination_.size_bytes};
  convert_into(temporary);
  write_back_->run(temporary, memory_to_write(destination_, /*can_fail=*/false));
}

bool Assignment::queue(const DeviceState& device, xc_stream* stream, Misfit& misfit) const {
  if (!conversion_) return true;
  const Route& route = conversion_->route();
  if (write_back_ || route.is_staged() || route.steps.front().device() != &device ||
      source_.storage->is_constant()) {
    return false;
  }
  return run_step(route.steps.front(), source_.storage->memory(), destination_.storage->memory(),
                  conversion_->layout(), misfit, stream);
}

void Assignment::check(const Misfit& misfit) const {
  if (misfit.found()) throw_misfit(source_, destination_, mode_, misfit);
}

std::vector<const Route*> Assignment::routes() const {
  std::vector<const Route*> routes;
  if (conversion_) routes.push_back(&conversion_->route());
  if (write_back_) routes.push_back(&write_back_->route());
  return routes;
}

}  // namespace crosscast::detail
