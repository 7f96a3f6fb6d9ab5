#include "files/npy.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "files/npy_dictionary.hpp"
#include "io/file_error.hpp"

namespace crosscast::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::int64_t version_end = magic.size() + 2;
constexpr std::int64_t max_header_size = 1 << 20;
constexpr std::size_t data_alignment = 64;

/// A type as NumPy spells it: "<f4".
struct TypeCode {
  char kind = ElementType::npy_none;
  int size = 0;
  bool is_big_endian = false;
  const ElementType* type = nullptr;  ///< Null for raw bytes, and for what is no number.

  /// ml_dtypes saves most of its types as raw bytes, and float8_e5m2 as a one-byte float.
  bool is_raw() const { return kind == ElementType::npy_raw || (kind == 'f' && size == 1); }
  bool is_integer() const { return kind == 'i' || kind == 'u'; }
};

/// NumPy writes a kind and a size, but it reads these letters and names too.
struct Alias {
  std::string_view spellings;  ///< With a space on each side of every one.
  char kind;
  int size;
};

constexpr auto aliases = std::to_array<Alias>({
    {" ? bool bool_ bool8 ", 'b', 1},
    {" b int8 byte ", 'i', 1},
    {" h int16 short ", 'i', 2},
    {" i int32 intc ", 'i', 4},
    {" l q n p int64 int int_ int0 intp long longlong ", 'i', 8},
    {" B uint8 ubyte ", 'u', 1},
    {" H uint16 ushort ", 'u', 2},
    {" I uint32 uintc ", 'u', 4},
    {" L Q N P uint64 uint uint0 uintp ulong ulonglong ", 'u', 8},
    {" e float16 half ", 'f', 2},
    {" f float32 single ", 'f', 4},
    {" d float64 float float_ double ", 'f', 8},
    {" g float128 longdouble longfloat ", 'f', sizeof(long double)},
    {" F complex64 csingle singlecomplex ", 'c', 8},
    {" D complex128 complex complex_ cdouble cfloat ", 'c', 16},
    {" G complex256 clongdouble clongfloat longcomplex ", 'c', 2 * sizeof(long double)},
});

constexpr ElementType opaque(std::string_view name, int size = 1) {
  return {name, 8 * size, "", ElementType::npy_raw};
}

/// The types of ml_dtypes that only a .npy file holds. It gives an element of under eight bits a
/// whole byte, so its float4 and float6 are not the packed types that safetensors has.
constexpr std::array npy_only_types{
    opaque("float4_e2m1fn"),  opaque("float6_e2m3fn"), opaque("float6_e3m2fn"),
    opaque("float8_e3m4"),    opaque("float8_e4m3"),   opaque("float8_e4m3b11fnuz"),
    opaque("float8_e5m3fnu"), opaque("int1"),          opaque("uint1"),
    opaque("complex32", 4),   opaque("bcomplex32", 4),
};

/// NumPy reads these names too, once ml_dtypes has been imported.
const ElementType* find_ml_dtypes_type(std::string_view name) {
  const ElementType* const type = find_type_named(name);
  if (type != nullptr && type->npy_kind == ElementType::npy_raw) return type;
  const auto found = std::ranges::find(npy_only_types, name, &ElementType::name);
  return found != npy_only_types.end() ? &*found : nullptr;
}

/// The size is zero if the text is no code for a type of fixed size.
TypeCode parse_type_code(std::string_view text) {
  const bool is_native_order = text.find_first_of("<|=") == 0;
  if (const ElementType* type = find_ml_dtypes_type(text.substr(is_native_order ? 1 : 0))) {
    return {.kind = type->npy_kind, .size = type->size(), .type = type};
  }
  TypeCode code{.is_big_endian = text.starts_with('>')};
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  if (text.empty() || text.find(' ') != std::string_view::npos) return code;

  const std::string word = ' ' + std::string(text) + ' ';
  for (const Alias& alias : aliases) {
    if (alias.spellings.find(word) != std::string_view::npos) {
      return {alias.kind, alias.size, code.is_big_endian, find_npy_type(alias.kind, alias.size)};
    }
  }
  code.kind = text.front();
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data() + 1, end, code.size).ptr != end) code.size = 0;
  code.type = find_npy_type(code.kind, code.size);
  return code;
}

[[noreturn]] void reject_type(const Source& file, const std::string& descr, TypeCode code) {
  if (code.kind == 'O') {
    throw NotNumbers(file,
                     "holds pickled Python objects, which are never loaded; save a numeric array");
  }
  const std::string holds = "holds the type " + in_quotes(descr);
  if (std::string_view("SUMm").find(code.kind) != std::string_view::npos)
    throw NotNumbers(file, holds + ", which is for strings or dates; save a numeric array");
  if (!code.is_raw()) file.reject(holds + ", which is not a numeric type that this machine has");
  const auto as = [](std::string_view dtype) { return option("input_dtype", dtype); };
  const Wording example = code.size == 1   ? as("float8_e4m3fn") + " or " + as("float8_e5m2")
                          : code.size == 2 ? as("bfloat16")
                                           : option("input_dtype") + " and a dtype of that size";
  fail(ErrorCode::invalid_argument, file.path(),
       holds + ", which does not say what its bytes mean; say so with " + example);
}

const ElementType& resolve_type(const Source& file, const std::string& descr, TypeCode code,
                                std::optional<DType> input_dtype) {
  const ElementType* const stated = code.type;
  if (stated == nullptr && !(code.is_raw() && input_dtype)) reject_type(file, descr, code);
  if (!input_dtype) return *stated;

  const ElementType& given = element_type_of(*input_dtype);
  const Wording refusal = "cannot be read with " + option("input_dtype", given.name);
  // The codes of a rarer type may be wanted, as integers.
  const bool asks_for_codes =
      stated != nullptr && code.is_raw() && !stated->is_ordinary_float() && given.npy_kind == 'u';
  if (stated != nullptr && stated != &given && !code.is_integer() && !asks_for_codes) {
    fail(ErrorCode::invalid_argument, file.path(),
         refusal + ": it holds " + std::string(stated->name) + "; to convert that, use " +
             option("dtype"));
  }
  if (given.size() != code.size) {
    fail(ErrorCode::invalid_argument, file.path(),
         refusal + ": its type " + in_quotes(descr) + " has a size of " +
             std::to_string(code.size) + ", not " + std::to_string(given.size()));
  }
  return given;
}

/// Returns the dictionary's text, and the offset at which it ends.
std::pair<std::string, std::int64_t> read_dictionary_text(const Source& file) {
  file.require_bytes(magic.size(), 2, "its version");
  const std::uint64_t major = file.read_unsigned(magic.size(), 1);
  const std::uint64_t minor = file.read_unsigned(magic.size() + 1, 1);
  if (major < 1 || major > 3 || minor != 0) {
    file.reject("has format version " + std::to_string(major) + '.' + std::to_string(minor) +
                "; only 1.0, 2.0 and 3.0 are known");
  }

  const int length_size = major == 1 ? 2 : 4;
  file.require_bytes(version_end, length_size, "its header length");
  const auto length = static_cast<std::int64_t>(file.read_unsigned(version_end, length_size));
  if (length > max_header_size) {
    file.reject("its header of " + std::to_string(length) + " bytes is above the limit of 1 MiB");
  }
  const std::int64_t start = version_end + length_size;
  file.require_bytes(start, length, "its header");
  return {file.read_text(start, length), start + length};
}

std::string dictionary_text(const ElementType& type, const Dims& shape) {
  std::string text = "{'descr': '";
  text += type.size() == 1 ? '|' : '<';
  text += type.npy_kind + std::to_string(type.size()) + "', 'fortran_order': False, 'shape': (";
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis > 0) text += ", ";
    text += std::to_string(shape[axis]);
  }
  return text + (shape.size() == 1 ? ",), }" : "), }");
}

InputTensor read_tensor(const Source& file, std::optional<DType> input_dtype,
                        bool is_only_for_raw) {
  const auto [text, data_offset] = read_dictionary_text(file);
  const NpyDictionary header = parse_npy_dictionary(text, file);
  const TypeCode code = parse_type_code(header.descr);
  if (is_only_for_raw && code.type != nullptr) input_dtype.reset();
  const ElementType& type = resolve_type(file, header.descr, code, input_dtype);

  const std::optional<std::int64_t> bits = size_in_bits(type, header.shape);
  if (!bits) file.reject("the size of its shape " + to_string(header.shape) + " overflows");
  file.require_bytes(data_offset, *bits / 8, "its data");
  return {.name = file.path().stem(),
          .type = &type,
          .shape = header.shape,
          .offset = data_offset,
          .size_bytes = *bits / 8,
          .is_column_major = header.fortran_order,
          .is_big_endian = code.is_big_endian,
          .source = &file};
}

}  // namespace

bool starts_as_npy(std::string_view start) { return start.starts_with(magic); }

Contents read_npy(const Source& file, std::optional<DType> input_dtype) {
  Contents contents;
  const InputTensor& tensor =
      contents.tensors.emplace_back(read_tensor(file, input_dtype, /*is_only_for_raw=*/false));
  // NumPy, too, reads only the first of several arrays that were saved to one open file.
  if (const std::int64_t unread = file.size() - tensor.offset - tensor.size_bytes; unread > 0) {
    contents.warnings.push_back(
        about(file.path(), "ignored the " + std::to_string(unread) + " bytes after its array"));
  }
  return contents;
}

std::optional<InputTensor> read_npy_member(const Source& member, std::optional<DType> raw_dtype) {
  try {
    return read_tensor(member, raw_dtype, /*is_only_for_raw=*/true);
  } catch (const NotNumbers&) {
    return std::nullopt;
  }
}

std::string npy_header(const Entry& entry) {
  // Version 1.0, which every reader knows, has room for the largest rank.
  constexpr std::size_t text_start = version_end + 2;
  std::string text = dictionary_text(*entry.type, *entry.shape);
  while ((text_start + text.size() + 1) % data_alignment != 0) text += ' ';
  text += '\n';

  std::string header(magic);
  header += {1, 0, static_cast<char>(text.size() & 0xFF), static_cast<char>(text.size() >> 8)};
  return header + text;
}

Header lay_out_npy(std::span<Entry> entries, std::string_view /*metadata*/,
                   const std::filesystem::path& /*output*/) {
  const std::string header = npy_header(entries.front());
  *entries.front().offset = std::ssize(header);
  return {std::ssize(header), [header](const TextSink& sink) { sink(header); }};
}

}  // namespace crosscast::formats
