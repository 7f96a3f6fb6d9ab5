// One pass folds each chunk. The scan of those totals gives what each chunk carries in, and a
// second pass scans the chunks. Their length is fixed, so the result does not depend on the
// threads. With segments, a chunk's total is that of its last one, and the totals have heads too.
#include "algorithms/scan.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "blocks.hpp"
#include "buffer.hpp"
#include "converter.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t chunk_bytes = 8 << 10;

/// The first head from `begin` on, or else `end`.
std::int64_t next_head(const std::byte* heads, std::int64_t begin, std::int64_t end) {
  const void* found = heads != nullptr ? std::memchr(heads + begin, 1, end - begin) : nullptr;
  return found != nullptr ? static_cast<const std::byte*>(found) - heads : end;
}

/// Any number of values, by halves. `scratch` is for a chunk, and `partials` has room for 128
/// values.
void fold_in_order(const Resources& resources, const Combiner& combiner, const std::byte* values,
                   std::int64_t count, std::byte* scratch, std::byte* partials, std::byte* result) {
  const std::int64_t size = combiner.size();
  if (count * size <= chunk_bytes) return combiner.fold_in_order(values, count, scratch, result);
  resources.stop_if_interrupted();
  const std::int64_t half = count / 2;
  fold_in_order(resources, combiner, values, half, scratch, partials + 2 * size, partials);
  fold_in_order(resources, combiner, values + half * size, count - half, scratch,
                partials + 2 * size, partials + size);
  combiner.combine(partials, partials + size, 1, result);
}

}  // namespace

void scan(const Resources& resources, const Combiner& combiner, const std::byte* source,
          std::byte* destination, std::int64_t count, const void* initial, const std::byte* heads) {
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
    const Buffer has_head(heads != nullptr ? chunks : 0, 1);
    resources.parallel_for(chunks - 1, bytes, [&](std::int64_t begin, std::int64_t end) {
      const Buffer scratch(Combiner::scratch_count(length), size);
      InterruptPoll poll(resources, 4);
      for (std::int64_t chunk = begin; chunk < end; ++chunk) {
        poll();
        std::int64_t start = chunk * length;
        if (heads != nullptr) {
          const auto* last = static_cast<const std::byte*>(::memrchr(heads + start, 1, length));
          has_head.data<bool>()[chunk] = last != nullptr;
          if (last != nullptr) start = last - heads;
        }
        combiner.fold_in_order(source + start * size, (chunk + 1) * length - start, scratch.data(),
                               carries.data() + (chunk + 1) * size);
      }
    });
    std::byte* totals = carries.data() + first_carry * size;
    scan(resources, combiner, totals, totals, chunks - first_carry, nullptr,
         heads != nullptr ? has_head.data() : nullptr);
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
      const std::int64_t first = chunk * length;
      if (next_head(heads, first, first + 1) == first) carry = nullptr;
      for (std::int64_t start = first; start < first + taken; carry = nullptr) {
        const std::int64_t stop = next_head(heads, start + 1, first + taken);
        combiner.scan(carry, source + start * size, stop - start, scratch.data(),
                      results.data() + (start - first + shift) * size);
        start = stop;
      }
      streams ? copier.convert(results.data(), destination + offset, taken * size, Stores::streamed)
              : copier.convert(results.data(), destination + offset, taken * size);
    }
    if (streams) finish_streaming();
  });
}

void reduce_segments(const Resources& resources, const Combiner& combiner,
                     const xc_segments& request) {
  const std::int64_t size = combiner.size();
  const std::span starts(reinterpret_cast<const std::int64_t*>(first_byte(*request.heads)),
                         request.destination_count);
  // A thread takes the segments that start in its part of the values.
  resources.parallel_for(
      request.count, request.count * size, [&](std::int64_t begin, std::int64_t end) {
        const Buffer scratch(Combiner::scratch_count(chunk_bytes / size), size);
        const Buffer partials(128, size);
        InterruptPoll poll(resources, 1024);
        for (auto start = std::ranges::lower_bound(starts, begin);
             start != starts.end() && *start < end; ++start) {
          poll();
          const std::int64_t stop = start + 1 != starts.end() ? start[1] : request.count;
          fold_in_order(resources, combiner, first_byte(*request.source) + *start * size,
                        stop - *start, scratch.data(), partials.data(),
                        first_byte(*request.destination) + (start - starts.begin()) * size);
        }
      });
}

}  // namespace crosscast::cpu
