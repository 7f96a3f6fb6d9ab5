#include "converter.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::cpu {
namespace {

/// A core that cannot stream well keeps more reads under way when it follows several runs of memory
/// than when it follows one. Each gets this many cache lines of the destination before the next has
/// its turn.
constexpr std::int64_t interleaved_runs = 4;
constexpr std::int64_t lines_per_turn = 4;
/// Runs that lie closer than this many bytes only confuse the hardware's prefetcher.
constexpr std::int64_t shortest_interleaved_run = 16 << 10;
/// For fewer elements than this, one more call of the kernel costs more than aligned stores save.
constexpr std::int64_t shortest_aligned_run = 1024;

std::int64_t to_next_line(const std::byte* address) {
  return static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(address) % cache_line);
}

std::uint64_t bits_at(const std::byte* element, std::int64_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, element, size);
  return bits;
}

}  // namespace

Converter::Converter(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode)
    : from_(&sdk::format_of(from)),
      to_(&sdk::format_of(to)),
      mode_(sdk::canonical_mode(*from_, *to_, mode)),
      kernel_(convert_kernel(target, from, to, mode_)) {}

bool Converter::convert(const std::byte* source, std::byte* destination, std::int64_t count) const {
  if (is_identity()) {
    std::memcpy(destination, source, count * source_size());
    return true;
  }
  if (kernel_.run == nullptr) return convert_one_by_one(source, destination, count);
  if (count < kernel_.lanes) return convert_few(source, destination, count);

  bool fit = true;
  const auto run = [&](std::int64_t first, std::int64_t length) {
    fit &= kernel_.run(source + first * source_size(), destination + first * destination_size(),
                       length, Stores::cached);
  };
  // Most vectors are stored within a cache line. Those at the two ends overlap their neighbours.
  std::int64_t head = 0;
  if (count >= shortest_aligned_run) head = to_next_line(destination) / destination_size();
  if (head > 0) run(0, cache_line / destination_size());
  const std::int64_t whole = (count - head) & -kernel_.lanes;
  run(head, whole);
  if (head + whole < count) run(count - kernel_.lanes, kernel_.lanes);
  return fit;
}

bool Converter::convert_few(const std::byte* source, std::byte* destination,
                            std::int64_t count) const {
  std::array<std::byte, 2 * cache_line> padded{};  // Zero fits every dtype.
  std::array<std::byte, cache_line> converted;
  std::memcpy(padded.data(), source, count * source_size());
  const bool fit = kernel_.run(padded.data(), converted.data(), kernel_.lanes, Stores::cached);
  std::memcpy(destination, converted.data(), count * destination_size());
  return fit;
}

bool Converter::convert_one_by_one(const std::byte* source, std::byte* destination,
                                   std::int64_t count) const {
  bool fit = true;
  for (std::int64_t i = 0; i < count; ++i) {
    const sdk::CastResult result =
        sdk::cast_bits(*from_, *to_, bits_at(source + i * source_size(), source_size()), mode_);
    std::memcpy(destination + i * destination_size(), &result.bits, destination_size());
    fit = fit && result.fits;
  }
  return fit;
}

bool Converter::convert(const std::byte* source, std::byte* destination, std::int64_t count,
                        Stores stores) const {
  if (stores == Stores::cached || count * destination_size() < shortest_streamed_run ||
      kernel_.run == nullptr || to_next_line(destination) % destination_size() != 0) {
    return convert(source, destination, count);
  }
  bool fit = true;
  const auto run = [&](std::int64_t first, std::int64_t length) {
    fit &= kernel_.run(source + first * source_size(), destination + first * destination_size(),
                       length, stores);
  };
  // Only whole cache lines can be streamed. The two ends are cut from a line's worth of elements:
  // to pad them would be to read what was just written, and so to wait for every store under way.
  const std::int64_t line = cache_line / destination_size();
  const auto run_end = [&](std::int64_t first, std::int64_t length) {
    if (length == 0) return;
    const std::int64_t start = std::min(first, count - line);
    alignas(cache_line) std::array<std::byte, cache_line> converted;
    fit &= kernel_.run(source + start * source_size(), converted.data(), line, Stores::cached);
    std::memcpy(destination + first * destination_size(),
                &converted[(first - start) * destination_size()], length * destination_size());
  };
  const std::int64_t head = to_next_line(destination) / destination_size();
  const std::int64_t tail = head + ((count - head) & -line);
  run_end(0, head);

  const std::int64_t turn = lines_per_turn * line;
  std::int64_t share = (tail - head) / interleaved_runs & -turn;
  if (stores == Stores::streamed || share * source_size() < shortest_interleaved_run) share = 0;
  for (std::int64_t done = 0; done < share; done += turn) {
    for (std::int64_t k = 0; k < interleaved_runs; ++k) run(head + k * share + done, turn);
  }
  const std::int64_t rest = head + interleaved_runs * share;
  run(rest, tail - rest);
  run_end(tail, count - tail);
  return fit;
}

bool Converter::fits(const std::byte* element) const {
  return sdk::cast_bits(*from_, *to_, bits_at(element, source_size()), mode_).fits;
}

}  // namespace crosscast::cpu
