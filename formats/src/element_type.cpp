#include "element_type.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "crosscast/error.hpp"

namespace crosscast::formats {
namespace {

constexpr char raw = ElementType::npy_raw;
constexpr char none = ElementType::npy_none;

// A .npy file does not say which long double it holds. NumPy takes it for this machine's.
constexpr int long_double_bits = 8 * sizeof(long double);

constexpr ElementType builtin(DType dtype, std::string_view safetensors_name, char npy_kind) {
  const sdk::Format& format = sdk::format_of(dtype.id());
  return {format.name, format.bits, safetensors_name, npy_kind, dtype};
}

constexpr std::array element_types{
    builtin(bool_, "BOOL", 'b'),
    builtin(int8, "I8", 'i'),
    builtin(int16, "I16", 'i'),
    builtin(int32, "I32", 'i'),
    builtin(int64, "I64", 'i'),
    builtin(uint8, "U8", 'u'),
    builtin(uint16, "U16", 'u'),
    builtin(uint32, "U32", 'u'),
    builtin(uint64, "U64", 'u'),
    builtin(float16, "F16", 'f'),
    builtin(bfloat16, "BF16", raw),
    builtin(float32, "F32", 'f'),
    builtin(float64, "F64", 'f'),
    builtin(float8_e4m3fn, "F8_E4M3", raw),
    builtin(float8_e5m2, "F8_E5M2", raw),
    ElementType{"longdouble", long_double_bits, "", 'f'},
    ElementType{"complex64", 64, "C64", 'c'},
    ElementType{"complex128", 128, "", 'c'},
    ElementType{"clongdouble", 2 * long_double_bits, "", 'c'},
    ElementType{"float8_e4m3fnuz", 8, "F8_E4M3FNUZ", raw},
    ElementType{"float8_e5m2fnuz", 8, "F8_E5M2FNUZ", raw},
    ElementType{"float8_e8m0fnu", 8, "F8_E8M0", raw},
    ElementType{"float6_e2m3fn", 6, "F6_E2M3", none},
    ElementType{"float6_e3m2fn", 6, "F6_E3M2", none},
    ElementType{"float4_e2m1fn", 4, "F4", none},
};

template <class Predicate>
const ElementType* find_type(Predicate is_wanted) {
  const auto found = std::ranges::find_if(element_types, is_wanted);
  return found == element_types.end() ? nullptr : &*found;
}

}  // namespace

const ElementType& element_type_of(DType dtype) {
  const ElementType* type = find_type([&](const ElementType& t) { return t.dtype == dtype; });
  if (type == nullptr) {
    throw Error(ErrorCode::invalid_argument,
                "neither .npy nor safetensors has a name for " + std::string(dtype.name()) +
                    "; use a built-in dtype, such as " + std::string(dtype.carrier().name()));
  }
  return *type;
}

const ElementType* find_npy_type(char kind, int size) {
  if (kind == raw || kind == none) return nullptr;
  return find_type([&](const ElementType& t) { return t.npy_kind == kind && t.size() == size; });
}

const ElementType* find_safetensors_type(std::string_view name) {
  if (name.empty()) return nullptr;
  return find_type([&](const ElementType& t) { return t.safetensors_name == name; });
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
