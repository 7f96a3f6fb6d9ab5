#include "files/element_type.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string>
#include <tuple>

#include "crosscast/error.hpp"
#include "crosscast/sdk/detail/fork_safety.hpp"

namespace crosscast::formats {
namespace {

constexpr char raw = ElementType::npy_raw;
constexpr char none = ElementType::npy_none;

// A .npy file does not say which long double it holds. NumPy takes it for this machine's.
constexpr int long_double_bits = 8 * sizeof(long double);

constexpr auto dtypes_in_files = std::apply(
    [](const auto&... row) {
      return std::array{ElementType{row.name, 8 * row.size(),
                                    row.bits < 8 ? "" : row.foreign.safetensors,
                                    row.foreign.numpy_kind, DType(row.id)}...};
    },
    sdk::all_formats);

constexpr ElementType packed(DType dtype) {
  const sdk::Format& row = sdk::format_of(dtype.id());
  return {row.name, row.bits, row.foreign.safetensors, none, dtype};
}

/// What files hold and arrays do not. A dtype of the same name goes first.
constexpr std::array other_types{
    ElementType{"longdouble", long_double_bits, "", 'f'},
    ElementType{"clongdouble", 2 * long_double_bits, "", 'c'},
    packed(float6_e2m3fn),
    packed(float6_e3m2fn),
    packed(float4_e2m1fn),
};

template <class Predicate>
const ElementType* find_type(Predicate is_wanted) {
  using Types = std::span<const ElementType>;
  for (const Types types : {Types(dtypes_in_files), Types(other_types)}) {
    if (const auto found = std::ranges::find_if(types, is_wanted); found != types.end()) {
      return &*found;
    }
  }
  return nullptr;
}

/// Like the dtype itself, it lasts as long as the process.
const ElementType& type_of_plugin(DType dtype) {
  const ElementType type{dtype.name(), dtype.bits(), "", raw, dtype};
  const sdk::detail::BriefLock lock;
  static auto* const known = new std::map<xc_dtype, ElementType>;
  return known->emplace(dtype.id(), type).first->second;
}

}  // namespace

const ElementType& element_type_of(DType dtype) {
  if (const ElementType* type = find_type([&](const ElementType& t) { return t.dtype == dtype; })) {
    return *type;
  }
  if (dtype.lanes() > 1) {
    throw Error(ErrorCode::invalid_argument,
                "neither .npy nor safetensors has a name for " + std::string(dtype.name()) +
                    "; use a built-in dtype, such as " + std::string(dtype.carrier().name()));
  }
  return type_of_plugin(dtype);
}

const ElementType& as_stored_in(const ElementType& type, bool is_npy) {
  const ElementType* stored = find_type([&](const ElementType& t) {
    return type.dtype && t.dtype == type.dtype && t.is_packed() != is_npy;
  });
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): no type is ever a temporary.
  return stored != nullptr ? *stored : type;
}

const ElementType* find_npy_type(char kind, int size) {
  if (kind == raw || kind == none) return nullptr;
  return find_type([&](const ElementType& t) { return t.npy_kind == kind && t.size() == size; });
}

const ElementType* find_safetensors_type(std::string_view name) {
  if (name.empty()) return nullptr;
  return find_type([&](const ElementType& t) { return t.safetensors_name == name; });
}

const ElementType* find_type_named(std::string_view name) {
  return find_type([&](const ElementType& t) { return t.name == name; });
}

std::optional<std::int64_t> size_in_bits(const ElementType& type, const Dims& shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  std::int64_t bits = type.bits;
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(bits, extent, &bits)) return std::nullopt;
  }
  return bits;
}

}  // namespace crosscast::formats
