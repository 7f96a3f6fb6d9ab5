// A loop for each row of the table and each of its types: the dialect's scalar definition, which
// the compiler vectorises where it can.
#include "simd/targets.hpp"

#include <array>
#include <cstdint>
#include <tuple>
#include <utility>

#include "crosscast/sdk/dialect.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "simd/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/loops.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

/// Bools are 0 or 1, so a loop over bytes serves for them. Compilers vectorise only that.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

template <int Result, class Results>
HWY_INLINE auto pick(Results results) {
  if constexpr (std::is_arithmetic_v<Results>) {
    return static_cast<Stored<Results>>(results);
  } else if constexpr (Result == 0) {
    return results.first;
  } else {
    return results.second;
  }
}

template <class Row, int Result, class... Parameters, std::size_t... Numbers>
HWY_INLINE void apply(std::int64_t count, void* const* arguments, void* HWY_RESTRICT results,
                      std::index_sequence<Numbers...> /*numbers*/) {
  using Value = decltype(pick<Result>(Row::define(Parameters{}...)));
  const std::array<const void*, sizeof...(Numbers)> columns{arguments[Numbers]...};
#pragma GCC unroll 2
  for (std::int64_t i = 0; i < count; ++i) {
    static_cast<Value*>(results)[i] = pick<Result>(Row::define(
        static_cast<Parameters>(static_cast<const Stored<Parameters>*>(columns[Numbers])[i])...));
  }
}

template <class Row, int Result, class... Parameters>
HWY_FLATTEN void loop(std::int64_t count, void* const* arguments, void* HWY_RESTRICT results) {
  apply<Row, Result, Parameters...>(count, arguments, results,
                                    std::index_sequence_for<Parameters...>());
}

template <class Row, class T, std::size_t... Numbers>
xc_host_loop loop_of(int result, std::index_sequence<Numbers...> /*numbers*/) {
  using dialect::detail::TypeOfLetter;
  if constexpr (dialect::detail::type_sets::contains<T>(Row::types)) {
    if (result == 0) return &loop<Row, 0, TypeOfLetter<Row::parameter(Numbers), T>...>;
    if constexpr (Row::result_count == 2) {
      if (result == 1) return &loop<Row, 1, TypeOfLetter<Row::parameter(Numbers), T>...>;
    }
  }
  return nullptr;
}

template <class Row>
xc_host_loop loop_of(xc_dtype element, int result) {
  if constexpr (Row::parameter(0) != 'V' && Row::parameter(0) != 'P') {
    const std::make_index_sequence<Row::arity> numbers;
    switch (element) {
        // clang-format off
      case XC_INT8:    return loop_of<Row, std::int8_t>(result, numbers);
      case XC_INT16:   return loop_of<Row, std::int16_t>(result, numbers);
      case XC_INT32:   return loop_of<Row, std::int32_t>(result, numbers);
      case XC_INT64:   return loop_of<Row, std::int64_t>(result, numbers);
      case XC_BOOL:
      case XC_UINT8:   return loop_of<Row, std::uint8_t>(result, numbers);
      case XC_UINT16:  return loop_of<Row, std::uint16_t>(result, numbers);
      case XC_UINT32:  return loop_of<Row, std::uint32_t>(result, numbers);
      case XC_UINT64:  return loop_of<Row, std::uint64_t>(result, numbers);
      case XC_FLOAT32: return loop_of<Row, float>(result, numbers);
      case XC_FLOAT64: return loop_of<Row, double>(result, numbers);
      default:         break;
        // clang-format on
    }
  }
  return nullptr;
}

xc_host_loop find(std::string_view operation, xc_dtype element, int result) {
  using Entry = std::pair<std::string_view, xc_host_loop (*)(xc_dtype, int)>;
#define CROSSCAST_ENTRY(name, ...) Entry{#name, &loop_of<dialect::rows::name>},
  static constexpr std::array entries{CROSSCAST_OPERATORS(CROSSCAST_ENTRY)
                                          CROSSCAST_BUILTINS(CROSSCAST_ENTRY)};
#undef CROSSCAST_ENTRY
  for (const auto& [name, loops] : entries) {
    if (name == operation) return loops(element, result);
  }
  return nullptr;
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

xc_host_loop find_loop(std::int64_t target, std::string_view operation, xc_dtype element,
                       int result) {
  const sdk::Operation* row = sdk::find_operation(operation);
  if (row == nullptr || !row->types.contains(element)) return nullptr;
  if (operation == "sincos") return find_loop(target, result == 0 ? "sin" : "cos", element, 0);
  xc_host_loop loop = nullptr;
  if (row->group == "operators") loop = find_division_loop(target, operation, element);
  if (row->group == "float_math" && element == XC_FLOAT32)
    loop = find_composed_loop(target, operation);
  if (row->group == "float_math" && loop == nullptr)
    loop = find_math_loop(target, operation, element);
  return loop != nullptr ? loop : CROSSCAST_FOR_TARGET(target, find)(operation, element, result);
}

}  // namespace crosscast::cpu
#endif
