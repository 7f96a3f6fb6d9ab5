// Raw bytes, on the host and on the device under test.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "bits.hpp"
#include "crosscast/array.hpp"
#include "crosscast/device.hpp"
#include "operand.hpp"
#include "random.hpp"

namespace crosscast::conformance {

static_assert(std::endian::native == std::endian::little, "an element is the low bytes of a word");

/// The host's picture of a buffer.
class Image {
 public:
  /// Zeros.
  explicit Image(std::int64_t size) : bytes_(size) {}
  /// Noise, which a stray write is unlikely to reproduce, and a stray read is likely to refuse.
  Image(std::int64_t size, Random& random);

  std::span<std::uint8_t> bytes() { return bytes_; }
  std::span<const std::uint8_t> bytes() const { return bytes_; }

  Bits load(std::int64_t offset, std::int64_t size) const {
    Bits bits = 0;
    copy_element(&bits, &bytes_[offset], size);
    return bits;
  }
  void store(std::int64_t offset, std::int64_t size, Bits bits) {
    copy_element(&bytes_[offset], &bits, size);
  }

  /// Against the start of an image that is at least as long.
  std::optional<std::int64_t> first_difference(const Image& other) const;

 private:
  /// A memcpy of constant size is one move, where any other is a call.
  static void copy_element(void* to, const void* from, std::int64_t size) {
    if (size == 1) return void(std::memcpy(to, from, 1));
    if (size == 2) return void(std::memcpy(to, from, 2));
    if (size == 4) return void(std::memcpy(to, from, 4));
    if (size == 8) return void(std::memcpy(to, from, 8));
    std::memcpy(to, from, size);
  }

  std::vector<std::uint8_t> bytes_;
};

/// Memory at some place, and the image that it started with.
class Buffer {
 public:
  Buffer(const Device& device, const BufferPlacement& placement, Image original);

  const Array& bytes() const { return bytes_; }  ///< Of uint8.
  const Image& original() const { return original_; }

 private:
  Image original_;
  Array bytes_;
};

// Both take a contiguous array of uint8, of the image's size. They bypass the copy entries if the
// host can reach it, so that a faulty entry cannot hide its own faults.

void upload(const Image& image, const Array& bytes);
Image download(const Array& bytes);

}  // namespace crosscast::conformance
