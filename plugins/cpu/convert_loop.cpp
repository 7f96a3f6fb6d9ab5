#include "convert_loop.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace crosscast::cpu {
namespace {

/// The cache lines of the destination that one of several runs gets at a time.
constexpr std::int64_t lines_per_turn = 4;
/// For fewer elements than this, one more call of the kernel costs more than aligned stores save.
constexpr std::int64_t shortest_aligned_run = 1024;

}  // namespace

bool ConvertLoop::convert(const std::byte* source, std::byte* destination,
                          std::int64_t count) const {
  if (count < kernel_.lanes) return convert_few(source, destination, count);

  bool fit = true;
  const auto run = [&](std::int64_t first, std::int64_t length) {
    fit &= kernel_.run(source + first * source_size_, destination + first * destination_size_,
                       length, Stores::cached);
  };
  // Most vectors are stored within a cache line. Those at the two ends overlap their neighbours.
  std::int64_t head = 0;
  if (count >= shortest_aligned_run) head = elements_in(to_next_line(destination));
  if (head > 0) run(0, elements_in(cache_line));
  const std::int64_t whole = (count - head) & -kernel_.lanes;
  run(head, whole);
  if (head + whole < count) run(count - kernel_.lanes, kernel_.lanes);
  return fit;
}

bool ConvertLoop::convert_few(const std::byte* source, std::byte* destination,
                              std::int64_t count) const {
  std::array<std::byte, 2 * cache_line> padded{};
  std::array<std::byte, cache_line> converted;
  std::memcpy(padded.data(), source, count * source_size_);
  for (std::int64_t k = count; !zero_fits_ && k < kernel_.lanes; ++k)
    std::memcpy(&padded[k * source_size_], source, source_size_);
  const bool fit = kernel_.run(padded.data(), converted.data(), kernel_.lanes, Stores::cached);
  std::memcpy(destination, converted.data(), count * destination_size_);
  return fit;
}

bool ConvertLoop::convert(const std::byte* source, std::byte* destination, std::int64_t count,
                          Stores stores) const {
  const bool has_whole_lines =
      to_next_line(destination) == 0 && count * destination_size_ % cache_line == 0;
  if (stores == Stores::streamed && has_whole_lines)
    return kernel_.run(source, destination, count, stores);
  if (stores == Stores::cached || count * destination_size_ < shortest_streamed_run ||
      (to_next_line(destination) & (destination_size_ - 1)) != 0) {
    return convert(source, destination, count);
  }
  bool fit = true;
  const auto run = [&](std::int64_t first, std::int64_t length) {
    fit &= kernel_.run(source + first * source_size_, destination + first * destination_size_,
                       length, stores);
  };
  // Only whole cache lines can be streamed. The two ends are cut from a line's worth of elements:
  // to pad them would be to read what was just written, and so to wait for every store under way.
  const std::int64_t line = elements_in(cache_line);
  const auto run_end = [&](std::int64_t first, std::int64_t length) {
    if (length == 0) return;
    const std::int64_t start = std::min(first, count - line);
    alignas(cache_line) std::array<std::byte, cache_line> converted;
    fit &= kernel_.run(source + start * source_size_, converted.data(), line, Stores::cached);
    std::memcpy(destination + first * destination_size_,
                &converted[(first - start) * destination_size_], length * destination_size_);
  };
  const std::int64_t head = elements_in(to_next_line(destination));
  const std::int64_t tail = head + ((count - head) & -line);
  run_end(0, head);

  in_turns(head, tail, lines_per_turn * line, source_size_, stores, run);
  run_end(tail, count - tail);
  return fit;
}

}  // namespace crosscast::cpu
