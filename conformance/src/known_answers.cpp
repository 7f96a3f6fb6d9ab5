#include "crosscast/conformance/known_answers.hpp"

#include <bit>
#include <optional>

namespace crosscast::conformance {
namespace {

constexpr std::uint64_t f32(float value) { return std::bit_cast<std::uint32_t>(value); }
constexpr std::uint64_t f64(double value) { return std::bit_cast<std::uint64_t>(value); }

constexpr Conversion always(std::uint64_t bits) { return {bits, bits, bits, bits}; }
/// Only `exact` fails.
constexpr Conversion rounds_to(std::uint64_t bits) { return {std::nullopt, bits, bits, bits}; }
/// `exact` and `checked` fail.
constexpr Conversion overflows(std::uint64_t saturate, std::uint64_t unchecked) {
  return {std::nullopt, std::nullopt, saturate, unchecked};
}

constexpr std::uint64_t two_to_54 = std::uint64_t{1} << 54;
constexpr std::uint64_t int64_max = 0x7FFF'FFFF'FFFF'FFFF;

constexpr KnownAnswer answers[] = {
    {float64, "1+2^-11+2^-40", f64(1 + 0x1p-11 + 0x1p-40), float16, rounds_to(0x3C01)},
    {int64, "16973823", 16973823, bfloat16, rounds_to(f32(16908288.0F) >> 16)},
    {float32, "65519", f32(65519), float16, rounds_to(0x7BFF)},
    {float32, "65520", f32(65520), float16, overflows(0x7BFF, 0x7C00)},
    {float32, "464", f32(464), float8_e4m3fn, rounds_to(0x7E)},
    {float32, "465", f32(465), float8_e4m3fn, overflows(0x7E, 0x7F)},
    {float32, "inf", 0x7F80'0000, float8_e5m2, always(0x7C)},
    {float32, "2^31", f32(0x1p31F), int32, overflows(2147483647, 2147483647)},
    {float32, "-0.9", f32(-0.9F), uint8, rounds_to(0)},
    {float32, "-3.14", f32(-3.14F), uint8, overflows(0, 0)},
    {float64, "nan", 0x7FF8'0000'0000'0000, int64, overflows(0, 0)},
    {int32, "300", 300, uint8, overflows(255, 44)},
    {int64, "2^54", two_to_54, float64, always(f64(0x1p54))},
    {int64, "2^54-1", two_to_54 - 1, float64, rounds_to(f64(0x1p54))},

    {float32, "0x33000001", 0x3300'0001, float16, rounds_to(0x0001)},
    {float32, "0x33000000", 0x3300'0000, float16, rounds_to(0x0000)},
    {float32, "0", f32(0), float16, always(0x0000)},
    {float32, "0.3", f32(0.3F), float16, rounds_to(0x34CD)},
    {float32, "1e5", f32(1e5F), float16, overflows(0x7BFF, 0x7C00)},
    {float32, "inf", 0x7F80'0000, float16, always(0x7C00)},
    {float32, "0x7f800001", 0x7F80'0001, bfloat16, always(0x7FC0)},
    {float32, "0x7fffffff", 0x7FFF'FFFF, bfloat16, always(0x7FC0)},
    {float32, "2^-127", f32(0x1p-127F), bfloat16, always(0x0040)},
    {float64, "2^63", f64(0x1p63), int64, overflows(int64_max, int64_max)},
    {float64, "1e308", f64(1e308), int32, overflows(2147483647, 2147483647)},
    {float64, "inf", 0x7FF0'0000'0000'0000, float32, always(0x7F80'0000)},
    {bool_, "0x00", 0x00, float32, always(f32(0))},
    {bool_, "0x01", 0x01, float32, always(f32(1))},
    {bool_, "0x02", 0x02, float32, always(f32(1))},
    {bool_, "0xff", 0xFF, float32, always(f32(1))},
};

}  // namespace

std::span<const KnownAnswer> known_answers() { return answers; }

}  // namespace crosscast::conformance
