#include "support/linked_backend.hpp"

#include <deque>
#include <utility>

namespace crosscast::testing {

BackendConfig linked_backend(const std::string& name, PluginStart start) {
  // An entry point cannot capture, so an option tells it where its function is.
  static std::deque<PluginStart> starts;
  const auto address = reinterpret_cast<std::uintptr_t>(&starts.emplace_back(std::move(start)));
  return {.name = name,
          .options = {{"start", std::to_string(address)}},
          .entry = [](const xc_host* table, xc_sink* sink) {
            return sdk::initialize(table, sink, [](const sdk::Host& host) {
              // A host that has run out of memory gives no option.
              const auto found = host.count_option("start");
              if (found) (*reinterpret_cast<PluginStart*>(*found))(host);
            });
          }};
}

ElementWalk::ElementWalk(const xc_copy& copy)
    : origin_{copy.source->offset, copy.destination->offset, copy.layout->index_origin},
      source_size_(DType(copy.source->dtype).size()),
      misfit_(copy.misfit) {
  for (std::int64_t k = 0; k < copy.layout->rank; ++k) {
    axes_.push_back(
        {copy.layout->extents[k],
         {copy.source->strides[k], copy.destination->strides[k], copy.layout->index_strides[k]}});
  }
}

bool ElementWalk::advance(std::vector<std::int64_t>& position, Offsets& at) const {
  for (std::size_t k = axes_.size(); k-- > 0;) {
    const auto& [extent, stride] = axes_[k];
    const bool wraps = position[k] + 1 == extent;
    const std::int64_t steps = wraps ? -position[k] : 1;
    position[k] += steps;
    at = {at.source + steps * stride.source, at.destination + steps * stride.destination,
          at.index + steps * stride.index};
    if (!wraps) return true;
  }
  return false;
}

}  // namespace crosscast::testing
