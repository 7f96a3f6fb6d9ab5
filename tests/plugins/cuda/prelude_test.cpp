#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/conformance/reference.hpp"
#include "crosscast/conformance/value_sets.hpp"
#include "host_dialects.hpp"
#include "support/catch.hpp"

namespace crosscast::testing {
namespace {

/// Absent if the mode refuses the value.
using Result = std::optional<std::uint64_t>;

std::uint64_t element_mask(DType dtype) { return ~std::uint64_t{0} >> (64 - 8 * dtype.size()); }

Result convert(const HostDialect& dialect, std::uint64_t bits, DType from, DType to, Mode mode,
               const Rounding& rounding = {}) {
  const sdk::Format& format = sdk::format_of(to.id());
  const xc_rounding chosen = sdk::canonical_rounding(sdk::format_of(from.id()), format,
                                                     static_cast<xc_mode>(mode), rounding.id());
  unsigned misfit = 0;
  const std::uint64_t word = dialect.convert(
      bits, static_cast<int>(from.id()), static_cast<int>(to.id()), static_cast<int>(mode),
      static_cast<int>(chosen), dialect.draw(rounding.seed(), rounding.first_index()), &misfit);
  return misfit != 0 ? Result() : word & element_mask(to);
}

/// The same as one of a pair, beside a zero, which a dtype that has one keeps.
Result convert_in_pair(const HostDialect& dialect, std::uint64_t bits, std::size_t place,
                       DType from, DType to, Mode mode) {
  std::array<std::uint64_t, 2> pair{};
  pair[place] = bits;
  unsigned misfit = 0;
  dialect.convert_pair(pair.data(), pair.data() + 1, static_cast<int>(from.id()),
                       static_cast<int>(to.id()), static_cast<int>(mode), &misfit);
  const std::uint64_t mask = element_mask(to);
  if (from == float8_e8m0fnu || to == float8_e8m0fnu) return convert(dialect, bits, from, to, mode);
  if ((pair[1 - place] & mask) != 0) return ~pair[place];
  return misfit != 0 ? Result() : pair[place] & mask;
}

bool agree(DType from, DType to, Result expected, Result actual) {
  if (expected && actual) return conformance::is_acceptable(from, to, *expected, *actual);
  return expected == actual;
}

std::string shown(Result result) { return result ? std::to_string(*result) : "a misfit"; }

/// Describes the first value on which a dialect departs from the reference. Empty if there is none.
std::string first_difference(DType from, DType to) {
  const std::vector<HostDialect> dialects = host_dialects();
  std::size_t place = 0;
  for (const std::uint64_t bits : conformance::source_values(from, to)) {
    place = 1 - place;
    const conformance::Conversion reference = conformance::reference_conversion(from, to, bits);
    for (const Mode mode : all_modes) {
      const Result expected = reference.in(mode);
      for (const HostDialect& dialect : dialects) {
        Result actual = convert(dialect, bits, from, to, mode);
        if (agree(from, to, expected, actual))
          actual = convert_in_pair(dialect, bits, place, from, to, mode);
        if (agree(from, to, expected, actual)) continue;
        return std::string(dialect.name) + ", " + std::string(to_string(mode)) + ": the bits " +
               shown(bits) + " gave " + shown(actual) + ", not " + shown(expected);
      }
    }
  }
  return {};
}

/// The same for the chosen roundings, with the mode and the dialect in turns.
std::string first_rounding_difference(DType from, DType to) {
  const std::vector<HostDialect> dialects = host_dialects();
  std::int64_t turn = 0;
  for (const std::uint64_t bits : conformance::source_values(from, to, conformance::Depth::quick)) {
    ++turn;
    const Mode mode = all_modes[1 + turn % 3];
    const HostDialect& dialect = dialects[turn % dialects.size()];
    for (const Rounding& rounding :
         {Rounding::nearest, Rounding::toward_zero, Rounding::up, Rounding::down,
          Rounding::stochastic(0xFEDC'BA98'7654'3210, turn)}) {
      const Result expected = conformance::reference_rounded(from, to, bits, rounding).in(mode);
      const Result actual = convert(dialect, bits, from, to, mode, rounding);
      if (agree(from, to, expected, actual)) continue;
      return std::string(to_string(rounding)) + ": the bits " + shown(bits) + " gave " +
             shown(actual) + ", not " + shown(expected);
    }
  }
  return {};
}

TEST_CASE("every conversion agrees with the reference, with each set of instructions") {
  REQUIRE_FALSE(host_dialects().empty());
  for (const DType from : all_dtypes) {
    for (const DType to : all_dtypes) {
      if (from.kind() == DTypeKind::complex || to.kind() == DTypeKind::complex) continue;
      INFO(from << " to " << to);
      CHECK(first_difference(from, to) == std::string());
      CHECK(first_rounding_difference(from, to) == std::string());
    }
  }
}

}  // namespace
}  // namespace crosscast::testing
