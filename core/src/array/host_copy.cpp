#include "array/host_copy.hpp"

#include "array/assignment.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

bool is_plain(const ArrayState& array) {
  const Storage& storage = *array.storage;
  return array.contiguous && array.dtype.is_builtin() && !storage.is_constant() &&
         storage.place().container->id == XC_CONTAINER_HOST;
}

xc_operand operand_of(const ArrayState& array, const std::int64_t& stride) {
  const Memory& memory = array.storage->memory();
  return {sizeof(xc_operand), nullptr, memory.handle,     array.offset,
          memory.size,        &stride, XC_CONTAINER_HOST, array.dtype.id()};
}

std::uintptr_t address_of(const xc_operand& operand) {
  return reinterpret_cast<std::uintptr_t>(operand.handle) + operand.offset;
}

}  // namespace

bool try_host_copy(const ArrayState& source, const ArrayState& destination,
                   const CopyOptions& options) {
  if (!is_plain(source) || !is_plain(destination) || !destination.writable ||
      options.all_or_nothing || source.size == 0 || source.shape != destination.shape) {
    return false;
  }
  const std::int64_t source_stride = source.dtype.size();
  const std::int64_t destination_stride = destination.dtype.size();
  const xc_operand from = operand_of(source, source_stride);
  const xc_operand to = operand_of(destination, destination_stride);
  if (address_of(from) < address_of(to) + destination.size_bytes &&
      address_of(to) < address_of(from) + source.size_bytes) {
    return false;
  }

  RuntimeState& runtime = destination.runtime();
  const Route& route =
      runtime.route({{source.storage->place(), source.dtype, /*dense=*/true},
                     {destination.storage->place(), destination.dtype, /*dense=*/true},
                     options.mode,
                     options.allow_staging});
  if (route.steps.size() != 1) return false;
  const Step& step = route.steps.front();

  const std::int64_t index_stride = 1;
  const xc_layout layout{sizeof(xc_layout), 1, &source.size, &index_stride, 0};
  Misfit misfit;
  misfit.dtype = source.dtype;
  const xc_copy copy{sizeof(xc_copy), &layout, &from, &to, &misfit, nullptr, step.entry->mode};
  if (!call_entry(step, copy, destination.size_bytes)) return false;
  if (misfit.found()) throw_misfit(source, destination, options.mode, misfit);
  return true;
}

}  // namespace crosscast::detail
