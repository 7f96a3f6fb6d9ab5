#include "algorithms/scatter.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "algorithms/combiner.hpp"
#include "buffer.hpp"
#include "combining.hpp"
#include "expressions/frame.hpp"

namespace crosscast::cpu {
namespace {

/// Puts a block's values in their places.
using Deposit = std::function<void(const std::byte* places, const std::byte* values,
                                   std::int64_t count, std::byte* destination)>;

/// For an `update(element, value)` that takes the two by their addresses.
template <class Index, class Size, class Update>
Deposit deposit_by(Size size, Update update) {
  return [=](const std::byte* places, const std::byte* values, std::int64_t count,
             std::byte* destination) {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t place = reinterpret_cast<const Index*>(places)[i];
      if (place >= 0) update(destination + place * size, values + i * size);
    }
  };
}

template <class Index>
Deposit deposit_for(const xc_scatter& request, const Combiner* combiner) {
  const xc_dtype dtype = request.destination->dtype;
  Deposit deposit;
  if (combiner == nullptr) {
    with_size(element_size(dtype), [&](auto size) {
      deposit = deposit_by<Index>(size, [size](std::byte* element, const std::byte* value) {
        std::memcpy(element, value, size);
      });
    });
    return deposit;
  }
  if (!combiner->is_builtin()) {
    return deposit_by<Index>(combiner->size(),
                             [combiner](std::byte* element, const std::byte* value) {
                               alignas(cache_line) std::byte scratch[16 * sizeof(double)];
                               combiner->accumulate(element, value, 1, scratch);
                             });
  }
  return for_combiner<Deposit>(
      request.combiner, dtype, []<xc_combiner Kind, class T>(CombinerTag<Kind>, T) {
        return deposit_by<Index>(std::integral_constant<std::int64_t, sizeof(T)>(),
                                 [](std::byte* element, const std::byte* value) {
                                   T& total = *reinterpret_cast<T*>(element);
                                   total = combine<Kind>(total, *reinterpret_cast<const T*>(value));
                                 });
      });
}

/// A sum into few elements is cut into parts, each with totals of its own. How many depends on the
/// sizes alone.
std::int64_t parts_of(const BlockedProgram& blocked, const xc_scatter& request) {
  constexpr std::int64_t most_parts = 64;
  const std::int64_t least_share = std::max<std::int64_t>(32 * request.destination_count, 1 << 16);
  const std::int64_t parts = position_count(*blocked.graph.layout) / least_share;
  return request.combiner == XC_COMBINE_ADD ? std::clamp<std::int64_t>(parts, 1, most_parts) : 1;
}

/// Adding -0 changes nothing, whereas adding 0 changes -0.
void clear(std::byte* totals, std::int64_t count, xc_dtype dtype) {
  std::memset(totals, 0, count * element_size(dtype));
  if (dtype == XC_FLOAT32) std::fill_n(reinterpret_cast<float*>(totals), count, -0.0F);
  if (dtype == XC_FLOAT64) std::fill_n(reinterpret_cast<double*>(totals), count, -0.0);
}

}  // namespace

xc_status scatter(const BlockedProgram& blocked, const xc_scatter& request,
                  std::unique_ptr<PacedLoop> function) {
  const xc_dtype dtype = request.destination->dtype;
  std::optional<Combiner> combiner;
  if (request.combiner != XC_COMBINE_LAST && request.combiner != XC_COMBINE_DISTINCT) {
    combiner.emplace(blocked.resources.target, request.combiner, dtype, std::move(function));
  }
  const bool is_narrow = blocked.graph.nodes[request.place_node]->dtype == XC_INT32;
  const Deposit deposit =
      (is_narrow ? deposit_for<std::int32_t>
                 : deposit_for<std::int64_t>)(request, combiner ? &*combiner : nullptr);

  FirstFailedCast failure;
  std::byte* destination = first_byte(*request.destination);
  const auto run = [&](std::int64_t begin, std::int64_t end, std::byte* elements) {
    Frame frame(blocked, failure);
    blocked.blocks.for_each(begin, end, [&](const Block& block) {
      if (frame.run(block)) deposit(frame.result(0), frame.result(1), block.size(), elements);
    });
  };
  const std::int64_t blocks = blocked.blocks.size();
  if (request.combiner == XC_COMBINE_DISTINCT) {
    blocked.parallel_for(
        blocks, [&](std::int64_t begin, std::int64_t end) { run(begin, end, destination); });
    return conclude(blocked.graph, failure);
  }

  // The first part goes straight to the destination.
  const std::int64_t parts = parts_of(blocked, request);
  const std::int64_t count = request.destination_count;
  const std::int64_t part_size =
      divide_up(count * element_size(dtype), 2 * cache_line) * 2 * cache_line;
  const Buffer totals(parts - 1, part_size);
  blocked.parallel_for(parts, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t part = begin; part < end; ++part) {
      std::byte* elements = part == 0 ? destination : totals.data() + (part - 1) * part_size;
      if (part > 0) clear(elements, count, dtype);
      run(part * blocks / parts, (part + 1) * blocks / parts, elements);
    }
  });
  const DefaultFloatEnvironment environment;
  for (std::int64_t part = 1; combiner && part < parts; ++part) {
    combiner->accumulate(destination, totals.data() + (part - 1) * part_size, count, nullptr);
  }
  return conclude(blocked.graph, failure);
}

}  // namespace crosscast::cpu
