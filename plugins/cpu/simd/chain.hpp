// An interpreter for float32 arithmetic that keeps its running value in a few vector registers.
//
// It takes a turn of that many positions through all its instructions before it starts the next.
// So most values never reach memory, and reading, computing and writing all overlap. Each result
// has the bits that the operation's own loop gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "crosscast/sdk/operation_rows.hpp"

namespace crosscast::cpu {

/// X(name) for each operation of the table that is an instruction. Its first argument is the
/// running value, which its result replaces, and the others are operands. A bool is 0 or 1.
// clang-format off
#define CROSSCAST_CHAINED_OPERATIONS(X)                                                       \
  CROSSCAST_DETAIL_REPRODUCIBLE(X)                                                            \
  X(add) X(subtract) X(multiply) X(divide) X(negate) X(fabs) X(sqrt) X(rsqrt) X(fma)          \
  X(fmax) X(fmin) X(clamp) X(isfinite) X(equal) X(not_equal) X(less) X(less_equal) X(where)   \
  X(bit_and) X(bit_or) X(bit_xor)
// clang-format on

struct Instruction {
  enum class Code : std::uint8_t {
#define CROSSCAST_CODE(name) name,
    CROSSCAST_CHAINED_OPERATIONS(CROSSCAST_CODE)
#undef CROSSCAST_CODE
    // With the operand first.
    subtract_from,
    divide_into,
    greater,
    greater_equal,

    square,
    bool_to_float,
    load,
    load_bool,
    load_bfloat16,
    load_float16,
    store,
    store_bool,
    store_bfloat16,
    store_float16,
    prefetch
  };

  /// The values at `places[place] + position * stride`.
  struct Operand {
    std::uint32_t place = 0;
    std::uint8_t stride = 0;  ///< Zero for one that holds only the current turn.
    bool is_single = false;   ///< One float, for all positions.
  };

  Code code;
  bool checks = false;   ///< Whether a store refuses what is too large.
  bool streams = false;  ///< Whether a store should pass the caches.
  Operand first = {};
  Operand second = {};
};

/// No target's turn has more positions, and each one's divides this.
inline constexpr std::int64_t longest_turn = 128;

struct ChainKernel {
  /// `count` is a multiple of `turn`. Returns whether every store's values fit. Requires the
  /// default floating-point environment.
  bool (*run)(std::span<const Instruction> instructions, std::byte* const* places,
              std::int64_t count);
  std::int64_t turn;
};

ChainKernel chain_kernel(std::int64_t target);

}  // namespace crosscast::cpu
