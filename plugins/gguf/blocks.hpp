// The blocks of GGUF's quantised types. Each struct is a block as the file holds it, and its
// arithmetic is in float32, in the order that gives ggml's bits.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::gguf {

template <int Count>
using Bytes = std::array<std::uint8_t, Count>;

/// A float16, with no alignment.
struct Half {
  Bytes<2> bytes;

  float value() const {
    const auto bits = std::bit_cast<std::uint16_t>(bytes);
    const auto magnitude = static_cast<std::uint32_t>(bits & 0x7FFF);
    // Only these two cases need the general rule, and scales are seldom either.
    if (magnitude < 0x400 || magnitude >= 0x7C00) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(
          sdk::cast_bits(sdk::format_of(XC_FLOAT16), sdk::format_of(XC_FLOAT32), bits,
                         XC_MODE_UNCHECKED)
              .bits));
    }
    return std::bit_cast<float>((bits & 0x8000U) << 16 | ((magnitude << 13) + ((127 - 15) << 23)));
  }
};

/// 32 codes, of which byte j holds number j in its low half and number j + 16 in its high one.
struct Nibbles {
  Bytes<16> bytes;

  Bytes<32> codes() const {
    Bytes<32> all;
    for (int j = 0; j < 16; ++j) {
      all[j] = bytes[j] & 15;
      all[j + 16] = bytes[j] >> 4;
    }
    return all;
  }
};

/// The same, with bit j of a word as the fifth bit of code j.
struct FiveBitCodes {
  Bytes<4> fifth_bits;
  Nibbles nibbles;

  Bytes<32> codes() const {
    Bytes<32> all = nibbles.codes();
    for (int j = 0; j < 32; ++j)
      all[j] += (fifth_bits[j / 8] & 1 << j % 8) != 0 ? std::uint8_t{16} : std::uint8_t{0};
    return all;
  }
};

struct SignedBytes {
  std::array<std::int8_t, 32> bytes;

  std::array<std::int8_t, 32> codes() const { return bytes; }
};

/// Q4_0, Q5_0 and Q8_0.
template <class Codes, int Middle>
struct Centred {
  static constexpr int elements = 32;
  Half scale;
  Codes stored;

  void decode(float* values) const {
    const float step = scale.value();
    for (const auto code : stored.codes()) *values++ = static_cast<float>(code - Middle) * step;
  }
};

/// Q4_1 and Q5_1.
template <class Codes>
struct FromMinimum {
  static constexpr int elements = 32;
  Half scale;
  Half minimum;
  Codes stored;

  void decode(float* values) const {
    const float step = scale.value();
    const float least = minimum.value();
    for (const auto code : stored.codes()) *values++ = static_cast<float>(code) * step + least;
  }
};

struct Mxfp4 {
  static constexpr int elements = 32;
  std::uint8_t exponent;
  Nibbles stored;

  /// The codes are doubled and the scale is halved. So there is no -0, and no scale is NaN.
  void decode(float* values) const {
    static constexpr std::array<float, 16> doubled{0, 1,  2,  3,  4,  6,  8,  12,
                                                   0, -1, -2, -3, -4, -6, -8, -12};
    const float step = std::ldexp(1.0F, exponent - 128);
    for (const auto code : stored.codes()) *values++ = doubled[code] * step;
  }
};

/// What Q4_K and Q5_K start with: for each of eight parts, a scale and a minimum of six bits.
struct PartScales {
  Half scale;
  Half minimum;
  Bytes<12> packed;

  /// The last four parts have their low bits in the last four bytes, and their high bits above
  /// those of the first four parts.
  int six_bits(int part, bool is_minimum) const {
    const int first = is_minimum ? 4 : 0;
    if (part < 4) return packed[first + part] & 63;
    return (packed[part + 4] >> first & 15) | packed[first + part - 4] >> 6 << 4;
  }

  /// `code(part, k)` gives code k of a part's 32.
  template <class Code>
  void decode(float* values, const Code& code) const {
    const float unit = scale.value();
    const float minimum_unit = minimum.value();
    for (int part = 0; part < 8; ++part) {
      const float step = unit * static_cast<float>(six_bits(part, false));
      const float shift = minimum_unit * static_cast<float>(six_bits(part, true));
      for (int k = 0; k < 32; ++k) *values++ = step * static_cast<float>(code(part, k)) - shift;
    }
  }
};

/// Each 32 bytes hold two parts, the first in their low halves.
inline int nibble_of_part(const Bytes<128>& nibbles, int part, int k) {
  return nibbles[part / 2 * 32 + k] >> part % 2 * 4 & 15;
}

struct Q4K {
  static constexpr int elements = 256;
  PartScales scales;
  Bytes<128> nibbles;

  void decode(float* values) const {
    scales.decode(values, [this](int part, int k) { return nibble_of_part(nibbles, part, k); });
  }
};

struct Q5K {
  static constexpr int elements = 256;
  PartScales scales;
  Bytes<32> fifth_bits;
  Bytes<128> nibbles;

  void decode(float* values) const {
    scales.decode(values, [this](int part, int k) {
      return nibble_of_part(nibbles, part, k) | (fifth_bits[k] >> part & 1) << 4;
    });
  }
};

struct Q6K {
  static constexpr int elements = 256;
  Bytes<128> low_bits;
  Bytes<64> high_bits;
  std::array<std::int8_t, 16> part_scales;  ///< One for each 16 values.
  Half scale;

  void decode(float* values) const {
    const float unit = scale.value();
    for (int part = 0; part < 16; ++part) {
      const int half = part / 8;
      const int quarter = part % 8 / 2;
      const std::uint8_t* low = &low_bits[half * 64 + quarter % 2 * 32 + part % 2 * 16];
      const std::uint8_t* high = &high_bits[half * 32 + part % 2 * 16];
      const float step = unit * static_cast<float>(part_scales[part]);
      for (int k = 0; k < 16; ++k) {
        const int code = (low[k] >> quarter / 2 * 4 & 15) | (high[k] >> quarter * 2 & 3) << 4;
        *values++ = step * static_cast<float>(code - 32);
      }
    }
  }
};

}  // namespace crosscast::gguf
