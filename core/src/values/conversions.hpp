// What can happen between two dtypes, either of which may be a plugin's.
#pragma once

#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/rounding.hpp"
#include "values/dtype_catalog.hpp"

namespace crosscast::detail {

/// Whether some value of one dtype could fail on its way to another.
inline bool can_fail(DType from, DType to, Mode mode) {
  if (from == to || mode == Mode::saturate || mode == Mode::unchecked) return false;
  return !from.is_builtin() || !to.is_builtin() ||
         sdk::can_fail(sdk::format_of(from.id()), sdk::format_of(to.id()),
                       static_cast<xc_mode>(mode));
}

/// Whether some value could lie between two of the destination's.
inline bool can_round(DType from, DType to) {
  const sdk::Format& source = sdk::format_of(from.carrier().id());
  const sdk::Format& destination = sdk::format_of(to.carrier().id());
  if (to.is_builtin()) return sdk::can_round(source, destination);
  return from != to && (sdk::part_of(source).is_float() || !is_integer(to));
}

/// The default, wherever that gives the same results as `rounding`.
inline Rounding canonical_rounding(DType from, DType to, Mode mode, const Rounding& rounding) {
  if (rounding == Rounding() || mode == Mode::exact || !can_round(from, to)) return {};
  if (!to.is_builtin()) return rounding;
  const xc_rounding id =
      sdk::canonical_rounding(sdk::format_of(from.carrier().id()), sdk::format_of(to.id()),
                              static_cast<xc_mode>(mode), rounding.id());
  return id == XC_ROUNDING_DEFAULT ? Rounding() : rounding;
}

}  // namespace crosscast::detail
