#include "converter.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::size_t widest_vector = 64;

/// Small enough that reads and streaming writes overlap, rather than take turns.
constexpr std::int64_t stream_block = 1024;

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
      stream_(stream_kernel(target)) {
  if (!is_identity()) kernel_ = convert_kernel(target, from, to, mode_);
}

bool Converter::convert(const std::byte* source, std::byte* destination, std::int64_t count) const {
  if (is_identity()) {
    std::memcpy(destination, source, count * source_size());
    return true;
  }
  if (kernel_.run == nullptr) return convert_one_by_one(source, destination, count);
  if (count < kernel_.lanes) return convert_few(source, destination, count);

  const std::int64_t whole = count & -kernel_.lanes;
  const bool fit = kernel_.run(source, destination, whole);
  if (whole == count) return fit;
  // One more vector, which ends at the last element and so overlaps the one before it.
  const std::int64_t last = count - kernel_.lanes;
  return kernel_.run(source + last * source_size(), destination + last * destination_size(),
                     kernel_.lanes) &&
         fit;
}

bool Converter::convert_few(const std::byte* source, std::byte* destination,
                            std::int64_t count) const {
  std::array<std::byte, widest_vector> padded{};  // Zero fits every dtype.
  std::array<std::byte, widest_vector> converted;
  std::memcpy(padded.data(), source, count * source_size());
  const bool fit = kernel_.run(padded.data(), converted.data(), kernel_.lanes);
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

bool Converter::stream(const std::byte* source, std::byte* destination, std::int64_t count) const {
  if (is_identity()) {
    stream_(source, destination, count * source_size());
    return true;
  }
  alignas(cache_line) std::array<std::byte, stream_block> block;
  const std::int64_t block_count = stream_block / destination_size();
  // The first block is short, so that the others start on a cache line.
  const auto past_line =
      static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(destination) % cache_line);
  std::int64_t length = block_count - past_line / destination_size();

  bool fit = true;
  for (std::int64_t done = 0; done < count; done += length, length = block_count) {
    length = std::min(length, count - done);
    fit = convert(source + done * source_size(), block.data(), length) && fit;
    stream_(block.data(), destination + done * destination_size(), length * destination_size());
  }
  return fit;
}

bool Converter::fits(const std::byte* element) const {
  return sdk::cast_bits(*from_, *to_, bits_at(element, source_size()), mode_).fits;
}

}  // namespace crosscast::cpu
