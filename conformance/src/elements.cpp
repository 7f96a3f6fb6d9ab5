#include "elements.hpp"

#include "crosscast/conformance/reference.hpp"
#include "crosscast/conformance/value_sets.hpp"
#include "number_format.hpp"
#include "random.hpp"

namespace crosscast::conformance {
namespace {

std::uint64_t part(DType dtype, Bits element, int number) {
  if (!is_complex(dtype)) return number == 0 ? low_word(element) : 0;
  const Format& format = number_format(part_of(dtype));
  return low_word(element >> number * format.width) & format.mask();
}

Bits joined(DType dtype, std::uint64_t real, std::uint64_t imaginary) {
  return Bits{imaginary} << number_format(part_of(dtype)).width | real;
}

std::vector<Bits> elements_of(DType from, const std::vector<std::uint64_t>& values) {
  std::vector<Bits> elements(values.begin(), values.end());
  if (!is_complex(from)) return elements;
  const std::uint64_t negative_zero = number_format(part_of(from)).sign_bit();
  for (std::size_t k = 0; k < values.size(); k += 1 + values.size() / 100) {
    const std::uint64_t other = values[scramble(k) % values.size()];
    elements.insert(elements.end(), {joined(from, 0, values[k]), joined(from, other, values[k]),
                                     joined(from, values[k], negative_zero)});
  }
  return elements;
}

}  // namespace

std::optional<Bits> reference_element(DType from, DType to, Bits element, Mode mode,
                                      const Rounding& rounding, std::int64_t index) {
  const auto converted = [&](int number) {
    return reference_rounded(part_of(from), part_of(to), part(from, element, number), rounding,
                             index)
        .in(mode);
  };
  const std::optional<std::uint64_t> real = converted(0);
  if (!real || !is_complex(from)) return real;
  if (is_complex(to)) {
    const std::optional<std::uint64_t> imaginary = converted(1);
    return imaginary ? std::optional(joined(to, *real, *imaginary)) : std::nullopt;
  }
  if (reference_conversion(part_of(from), bool_, part(from, element, 1)).unchecked == 0)
    return real;
  if (mode == Mode::exact) return std::nullopt;
  if (to == bool_) return 1;
  return mode == Mode::checked ? std::nullopt : real;
}

bool is_acceptable_element(DType from, DType to, Bits expected, Bits actual) {
  if (from == to) return expected == actual;
  const auto is_part_acceptable = [&](int number) {
    return is_acceptable(from, part_of(to), part(to, expected, number), part(to, actual, number));
  };
  return is_part_acceptable(0) && is_part_acceptable(1);
}

std::vector<Bits> boundary_elements(DType from, DType to) {
  return elements_of(from, boundary_values(part_of(from), part_of(to)));
}

std::vector<Bits> source_elements(DType from, DType to, Depth depth, std::uint64_t seed) {
  return elements_of(from, source_values(part_of(from), part_of(to), depth, seed));
}

}  // namespace crosscast::conformance
