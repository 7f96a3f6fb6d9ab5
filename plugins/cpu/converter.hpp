#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "convert_loop.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "simd/round.hpp"

namespace crosscast::cpu {

/// One pair of dtypes in one mode and rounding, for contiguous elements. Requires the default
/// floating-point environment, and memory that does not overlap.
///
/// A pair that has no kernel of its own goes through several, a block at a time. From complex128 to
/// float4_e2m1fn, rounded up, they take the real part, round it, narrow it to float32 and encode
/// it.
class Converter {
 public:
  Converter(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode,
            xc_rounding rounding = XC_ROUNDING_DEFAULT);

  std::int64_t source_size() const { return from_->size(); }
  std::int64_t destination_size() const { return to_->size(); }
  bool is_identity() const { return from_ == to_; }
  bool is_stochastic() const { return rounding_ == XC_ROUNDING_STOCHASTIC; }

  /// Writes every element, and returns whether all of them fit. Only a stochastic rounding looks at
  /// the draws.
  bool convert(const std::byte* source, std::byte* destination, std::int64_t count,
               Stores stores = Stores::cached, const Draws& draws = {}) const {
    if (!is_one_loop_) return convert_in_stages(source, destination, count, stores, draws);
    if (stores != Stores::cached) return last_.convert(source, destination, count * parts_, stores);
    if (!is_identity()) return last_.convert(source, destination, count * parts_);
    std::memcpy(destination, source, count * source_size());
    return true;
  }

  /// Whether one element fits. It is for finding the culprit once a block has failed.
  bool fits(const std::byte* element, const Draws& draws = {}) const;

 private:
  void plan(std::int64_t target);
  void add_loops(std::int64_t target, const sdk::Format& from, const sdk::Format& to, xc_mode mode);
  void add_loop(const ConvertLoop& loop);

  bool convert_in_stages(const std::byte* source, std::byte* destination, std::int64_t count,
                         Stores stores, const Draws& draws) const;
  bool convert_block(const std::byte* source, std::byte* destination, std::int64_t count,
                     Stores stores, const Draws& draws) const;
  bool convert_one(const std::byte* source, std::byte* destination, const Draws& draws) const;

  const sdk::Format* from_;
  const sdk::Format* to_;
  xc_mode mode_;
  xc_rounding rounding_;
  /// The values that the loops see in one element: 2 if both its parts are converted alike.
  std::int64_t parts_ = 1;
  bool is_one_loop_ = false;
  ConvertLoop last_;  ///< Without a kernel, the scalar rules do all the work.
  std::vector<ConvertLoop> earlier_;
  std::optional<Rounder> rounder_;
  std::size_t loops_before_rounder_ = 0;
};

}  // namespace crosscast::cpu
