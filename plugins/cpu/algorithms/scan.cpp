// One pass folds each chunk. The scan of those totals gives what each chunk carries in, and a
// second pass scans the chunks. Their length is fixed, so the result does not depend on the
// threads.
#include "algorithms/scan.hpp"

#include <algorithm>
#include <cstring>

#include "blocks.hpp"
#include "buffer.hpp"
#include "converter.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t chunk_bytes = 8 << 10;

}  // namespace

void scan(const Resources& resources, const Combiner& combiner, const std::byte* source,
          std::byte* destination, std::int64_t count, const void* initial) {
  const std::int64_t size = combiner.size();
  const std::int64_t length = std::min(count, chunk_bytes / size);
  const std::int64_t chunks = divide_up(count, length);
  const std::int64_t bytes = count * size;

  // Carry k combines all that precedes chunk k. The first is there only in an exclusive scan.
  const Buffer carries(chunks, size);
  const bool is_exclusive = initial != nullptr;
  const std::int64_t first_carry = is_exclusive ? 0 : 1;
  if (is_exclusive) std::memcpy(carries.data(), initial, size);
  if (chunks > 1) {
    resources.parallel_for(chunks - 1, bytes, [&](std::int64_t begin, std::int64_t end) {
      const Buffer scratch(Combiner::scratch_count(length), size);
      InterruptPoll poll(resources, 4);
      for (std::int64_t chunk = begin; chunk < end; ++chunk) {
        poll();
        combiner.fold_in_order(source + chunk * length * size, length, scratch.data(),
                               carries.data() + (chunk + 1) * size);
      }
    });
    std::byte* totals = carries.data() + first_carry * size;
    scan(resources, combiner, totals, totals, chunks - first_carry, nullptr);
  }

  const Converter copier(resources.target, XC_UINT8, XC_UINT8, XC_MODE_UNCHECKED);
  const bool streams = source != destination && resources.stores_for(2 * bytes) == Stores::streamed;
  resources.parallel_for(chunks, 2 * bytes, [&](std::int64_t begin, std::int64_t end) {
    const Buffer scratch(Combiner::scratch_count(length), size);
    const Buffer results(length + 1, size);
    InterruptPoll poll(resources, 4);
    for (std::int64_t chunk = begin; chunk < end; ++chunk) {
      poll();
      const std::int64_t offset = chunk * length * size;
      const std::int64_t taken = std::min(length, count - chunk * length);
      const std::byte* carry = chunk >= first_carry ? carries.data() + chunk * size : nullptr;
      // An exclusive scan is the carry, and then an inclusive one without its last result.
      const std::int64_t shift = is_exclusive ? 1 : 0;
      if (is_exclusive) std::memcpy(results.data(), carries.data() + chunk * size, size);
      combiner.scan(carry, source + offset, taken, scratch.data(), results.data() + shift * size);
      streams ? copier.convert(results.data(), destination + offset, taken * size, Stores::streamed)
              : copier.convert(results.data(), destination + offset, taken * size);
    }
    if (streams) finish_streaming();
  });
}

}  // namespace crosscast::cpu
