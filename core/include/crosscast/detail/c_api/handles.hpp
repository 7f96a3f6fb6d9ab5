// What lies behind each opaque handle, and how a pointer from the caller is checked to be one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "crosscast/c_api.h"
#include "crosscast/combination.hpp"
#include "crosscast/detail/c_api/arguments.hpp"
#include "crosscast/device.hpp"
#include "crosscast/error.hpp"
#include "crosscast/expression.hpp"
#include "crosscast/function.hpp"
#include "crosscast/kernel.hpp"
#include "crosscast/quantize.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/stream.hpp"

namespace crosscast::c_api {

struct Failure {
  crosscast_status status;
  std::string message;
  std::optional<ConversionError> misfit = std::nullopt;
};

/// A device, and the texts that its info points to.
struct DescribedDevice {
  DescribedDevice(const Device& described);

  Device device;
  std::string features;
  std::string containers;
};

/// An expression, and what the C API needs to know of it but the C++ API does not tell.
struct Formula {
  Expression expression;
  std::optional<Scalar> literal = std::nullopt;
};

/// For each C type of handle: the `Value` behind it, and its `name` in messages.
template <class Opaque>
struct Kind;

#define CROSSCAST_KIND(opaque, value)                 \
  template <>                                         \
  struct Kind<opaque> {                               \
    using Value = value;                              \
    static constexpr std::string_view name = #opaque; \
  }
CROSSCAST_KIND(crosscast_error, Failure);
CROSSCAST_KIND(crosscast_runtime, Runtime);
CROSSCAST_KIND(crosscast_device, DescribedDevice);
CROSSCAST_KIND(crosscast_array, Array);
CROSSCAST_KIND(crosscast_stream, Stream);
CROSSCAST_KIND(crosscast_event, Event);
CROSSCAST_KIND(crosscast_expression, Formula);
CROSSCAST_KIND(crosscast_function, Function);
CROSSCAST_KIND(crosscast_kernel, Kernel);
CROSSCAST_KIND(crosscast_quantized, QuantizedArray);

template <class Opaque>
using ValueOf = typename Kind<Opaque>::Value;

/// What every handle points to.
struct Header {
  /// A number that other memory is unlikely to start with.
  static constexpr std::uint64_t expected_signature = 0xC205'5CA5'7A11'D1E5;

  std::uint64_t signature;
  std::string_view kind;
  void (*destroy)(Header* self);
};

/// Null unless `pointer` is a handle.
Header* find_header(void* pointer) noexcept;
/// Throws BadArgument unless `handle` is of that kind.
CROSSCAST_API Header& require_header(void* handle, std::string_view kind, const ArgumentName& name);

template <class Opaque>
struct Box : Header {
  ValueOf<Opaque> value;
};

/// Releases a handle that the caller has not been given yet.
struct Releaser {
  void operator()(void* handle) const { crosscast_release(handle); }
};

template <class Opaque>
using NewHandle = std::unique_ptr<Opaque, Releaser>;

/// A handle to what `make` gives. Its memory is allocated first, so that nothing can fail once
/// `make` has taken over something of the caller's.
template <class Opaque, class Make>
NewHandle<Opaque> make_handle(const Make& make) {
  const auto destroy = [](Header* self) { delete static_cast<Box<Opaque>*>(self); };
  Header* header =
      new Box<Opaque>{{Header::expected_signature, Kind<Opaque>::name, destroy}, make()};
  return NewHandle<Opaque>(reinterpret_cast<Opaque*>(header));
}

// Each of these throws BadArgument for a pointer that is no handle of its kind.

template <class Opaque>
const ValueOf<Opaque>& value_of(Opaque* handle, const ArgumentName& name) {
  return static_cast<const Box<Opaque>&>(require_header(handle, Kind<Opaque>::name, name)).value;
}

template <class Opaque>
std::optional<ValueOf<Opaque>> optional_value_of(Opaque* handle, const ArgumentName& name) {
  if (handle == nullptr) return std::nullopt;
  return value_of(handle, name);
}

template <class Opaque>
std::vector<ValueOf<Opaque>> values_of(std::int32_t count, Opaque* const* handles,
                                       std::string_view name) {
  require_list(count, handles, name);
  std::vector<ValueOf<Opaque>> values;
  values.reserve(count);
  for (std::int32_t k = 0; k < count; ++k) values.push_back(value_of(handles[k], {name, k}));
  return values;
}

/// The same three for expressions, without the rest of their formulas.
const Expression& expression_of(crosscast_expression* handle, const ArgumentName& name);
std::optional<Expression> optional_expression_of(crosscast_expression* handle,
                                                 const ArgumentName& name);
std::vector<Expression> expressions_of(std::int32_t count, crosscast_expression* const* handles,
                                       std::string_view name);

/// From the options `combine` and `fold`, of which at most one may be given.
std::optional<Combination> combination_of(crosscast_function* combine, const char* fold);

/// Also throws unless the expression is a literal.
Scalar literal_of(crosscast_expression* handle, const ArgumentName& name);

}  // namespace crosscast::c_api
