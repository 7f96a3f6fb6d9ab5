/// @file
/// User functions: written once, and run on every backend. See docs/functions.md, and
/// dual_function.hpp for those that are compiled with the program.
///
/// A function's text is code. It runs with all the rights of the process, so it must be trusted.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/expression.hpp"

namespace crosscast {

namespace detail {
class FunctionState;
}

/// An immutable, shared handle. It is compiled for a device when it first runs there.
class CROSSCAST_API Function {
 public:
  const std::string& name() const;  ///< The name in its signature.
  /// All that a device compiles for it: its preamble, its dependencies and itself.
  std::string source() const;

  /// An argument is converted to its parameter's type in the mode `checked`. For a pointer it must
  /// be a contiguous array of just that type, which is passed whole.
  template <class... A>
    requires detail::Operands<A...>
  Expression operator()(const A&... arguments) const {
    return call(std::initializer_list<Expression>{arguments...});
  }
  /// The same, for arguments whose number is known only at run time.
  Expression call(std::span<const Expression> arguments) const;

  /// The same function, except that on "cpu", "opencl" or "cuda" it is that backend's own `name`.
  /// Any backend may be named, installed or not. If the name looks like a slip for another, a
  /// runtime logs a warning when it first runs the function.
  Function with_native(std::string_view backend, std::string_view name) const;

 private:
  friend struct detail::Access;
  explicit Function(std::shared_ptr<const detail::FunctionState> state)
      : state_(std::move(state)) {}

  detail::Handle<const detail::FunctionState> state_;
};

/// What a function's body may use, beside the built-ins.
struct FunctionOptions {
  /// The user functions that the body calls, by their names.
  std::vector<Function> depends = {};
  /// Source that comes first: macros, types and helper functions. Functions may share one.
  std::string preamble = {};
};

/// From one definition, "float twice(float x) { return 2 * x; }"; or from a declaration, for
/// `with_native`. Throws Error for a bad signature. A bad body throws when it is first run.
CROSSCAST_API Function function(std::string_view text, const FunctionOptions& options = {});

/// Another name for a built-in: alias("float ln(float)", "log"). It needs no compiler on the CPU.
CROSSCAST_API Function alias(std::string_view declaration, std::string_view builtin);

}  // namespace crosscast
