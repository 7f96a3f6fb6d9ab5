#include "translation.hpp"

#include <cuda.h>

#include <algorithm>

#include "launch_limits.hpp"
#include "refusal.hpp"

namespace fake_cuda {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// Removes the text up to and with the next `end`, and gives what came before that.
std::string_view take_until(std::string_view& text, std::string_view end) {
  const std::size_t at = text.find(end);
  require(at != none, CUDA_ERROR_INVALID_IMAGE, "the fake driver cannot parse the source");
  const std::string_view taken = text.substr(0, at);
  text.remove_prefix(at + end.size());
  return taken;
}

/// From `cvt.a.b %0, %1;" : "=f"(x) : "h"(y));` to `fake_cuda::cvt_a_b((x), (y));`.
std::string take_instruction(std::string_view& text) {
  std::string call = "fake_cuda::" + std::string(take_until(text, " ")) + "(";
  std::ranges::replace(call, '.', '_');
  require(std::string_view("%0, %1, %2, %3").starts_with(take_until(text, ";\"")),
          CUDA_ERROR_INVALID_IMAGE, "the fake driver wants an instruction's operands in order");
  take_until(text, ":");

  bool is_constraint = false;
  for (const char c : take_until(text, ";")) {
    if (c == '"') {
      is_constraint = !is_constraint;
    } else if (!is_constraint) {
      call += c == ':' ? ',' : c;
    }
  }
  return call + ";";
}

std::string without_ptx(std::string_view text) {
  constexpr std::string_view start = "asm(\"";
  std::string result;
  while (text.find(start) != none) {
    result += take_until(text, start);
    result += take_instruction(text);
  }
  return result += text;
}

/// A kernel is declared as `__global__ [__launch_bounds__(threads)] void name(`.
std::string exports_of(std::string_view text) {
  constexpr std::string_view start = "__global__";
  constexpr std::string_view bounds = "__launch_bounds__(";
  // Kernels that compute are in this namespace.
  std::string result =
      "namespace crosscast::dialect::user {}\nusing namespace crosscast::dialect::user;\n";
  while (text.find(start) != none) {
    take_until(text, start);
    std::string_view qualifiers = take_until(text, "void");
    std::string bound = std::to_string(max_block_threads);
    if (qualifiers.find(bounds) != none) {
      take_until(qualifiers, bounds);
      bound = take_until(qualifiers, ")");
    }
    result.append("FAKE_DRIVER_EXPORT(").append(take_until(text, "(")).append(", " + bound + ")\n");
  }
  return result;
}

}  // namespace

std::string translate(std::string_view source) { return without_ptx(source) + exports_of(source); }

}  // namespace fake_cuda
