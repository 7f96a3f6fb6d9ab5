#include "array/host_copy.hpp"

#include "array/assignment.hpp"
#include "copy/entry_call.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

std::uintptr_t address_of(const Memory& memory) {
  return reinterpret_cast<std::uintptr_t>(memory.handle) + memory.origin;
}

}  // namespace

bool try_host_copy(const ArrayState& source, const ArrayState& destination,
                   const CopyOptions& options, const Route* known) {
  if (!source.is_plain() || !destination.is_plain() || !destination.writable ||
      options.all_or_nothing || source.size == 0 || source.shape != destination.shape) {
    return false;
  }
  const Memory from = source.memory();
  const Memory to = destination.memory();
  if (address_of(from) < address_of(to) + destination.size_bytes &&
      address_of(to) < address_of(from) + source.size_bytes) {
    return false;
  }

  const RouteKey key{source.endpoint(), destination.endpoint(), options.mode,
                     options.allow_staging};
  const bool is_known = known != nullptr && known->key.source == key.source &&
                        known->key.destination == key.destination;
  const Route& route = is_known ? *known : destination.runtime().route(key);
  if (route.steps.size() != 1) return false;

  const std::int64_t source_stride = source.dtype.size();
  const std::int64_t destination_stride = destination.dtype.size();
  const std::int64_t index_stride = 1;
  Misfit misfit;
  if (!call_entry(route.steps.front(), {sizeof(xc_layout), 1, &source.size, &index_stride, 0},
                  {from, &source_stride}, {to, &destination_stride}, misfit)) {
    return false;
  }
  if (misfit.found()) throw_misfit(source, destination, options.mode, misfit);
  return true;
}

}  // namespace crosscast::detail
