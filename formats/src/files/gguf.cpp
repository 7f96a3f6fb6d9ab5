#include "files/gguf.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "crosscast/scalar.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "io/cursor.hpp"
#include "io/json_file.hpp"

namespace crosscast::formats {
namespace {

constexpr std::int64_t most_header_bytes = 256 << 20;
constexpr std::uint64_t most_keys = 65'536;
constexpr std::uint64_t longest_name = 65'535;
constexpr std::uint64_t most_text_bytes = 16 << 20;
constexpr int most_levels = 8;
constexpr std::uint32_t most_axes = 4;

struct TensorType {
  std::uint32_t number;
  BlockType block;  ///< With no name if the type is plain.
  DType dtype = uint8;
};

// Each block is decoded by whichever plugin has an encoding of its name.
constexpr auto tensor_types = std::to_array<TensorType>({
    {0, {}, float32},
    {1, {}, float16},
    {24, {}, int8},
    {25, {}, int16},
    {26, {}, int32},
    {27, {}, int64},
    {28, {}, float64},
    {30, {}, bfloat16},
    {2, {"gguf.q4_0", 32, 18}},
    {3, {"gguf.q4_1", 32, 20}},
    {6, {"gguf.q5_0", 32, 22}},
    {7, {"gguf.q5_1", 32, 24}},
    {8, {"gguf.q8_0", 32, 34}},
    {10, {"gguf.q2_k", 256, 84}},
    {11, {"gguf.q3_k", 256, 110}},
    {12, {"gguf.q4_k", 256, 144}},
    {13, {"gguf.q5_k", 256, 176}},
    {14, {"gguf.q6_k", 256, 210}},
    {15, {"gguf.q8_k", 256, 292}},
    {16, {"gguf.iq2_xxs", 256, 66}},
    {17, {"gguf.iq2_xs", 256, 74}},
    {18, {"gguf.iq3_xxs", 256, 98}},
    {19, {"gguf.iq1_s", 256, 50}},
    {20, {"gguf.iq4_nl", 32, 18}},
    {21, {"gguf.iq3_s", 256, 110}},
    {22, {"gguf.iq2_s", 256, 82}},
    {23, {"gguf.iq4_xs", 256, 136}},
    {29, {"gguf.iq1_m", 256, 56}},
    {34, {"gguf.tq1_0", 256, 54}},
    {35, {"gguf.tq2_0", 256, 66}},
    {39, {"gguf.mxfp4", 32, 17}},
    {40, {"gguf.nvfp4", 64, 36}},
    {41, {"gguf.q1_0", 128, 18}},
});

/// By their numbers. The two that are no dtype are a string and a list.
constexpr std::uint32_t string_type = 8;
constexpr std::array<std::optional<DType>, 13> key_types{
    uint8, int8,         uint16,       int16,  uint32, int32,  float32,
    bool_, std::nullopt, std::nullopt, uint64, int64,  float64};

class HeaderReader {
 public:
  explicit HeaderReader(const Source& file)
      : file_(file),
        cursor_(file, 4, std::min(file.size(), most_header_bytes),
                file.size() > most_header_bytes ? "its header, whose limit is 256 MiB,"
                                                : "its header") {}

  Contents read() && {
    const auto version = cursor_.number<std::uint32_t>();
    if (version != 0 && (version & 0xFFFF) == 0)
      file_.reject("is big-endian; change its byte order with gguf-convert-endian");
    if (version != 2 && version != 3)
      file_.reject("has format version " + std::to_string(version) + "; only 2 and 3 are known");
    const auto tensor_count = cursor_.number<std::uint64_t>();
    const auto key_count = cursor_.number<std::uint64_t>();
    require_few_tensors(file_, tensor_count);
    if (key_count > most_keys) file_.reject("has more than the limit of 65,536 keys");

    for (std::uint64_t k = 0; k < key_count; ++k) read_key();
    Contents contents{.metadata = metadata_.empty() ? "" : print_json(metadata_)};
    for (std::uint64_t k = 0; k < tensor_count; ++k) contents.tensors.push_back(read_record());
    require_distinct_names(file_, contents.tensors);
    place(contents.tensors);
    return contents;
  }

 private:
  std::string read_name() {
    const auto length = cursor_.number<std::uint64_t>();
    if (length > longest_name) file_.reject("has a name past the limit of 65,535 bytes");
    return keep_text(length);
  }

  std::string keep_text(std::uint64_t length) {
    if (length > most_text_bytes - text_bytes_)
      file_.reject("its names and texts pass the limit of 16 MiB");
    text_bytes_ += length;
    return cursor_.text(length);
  }

  std::uint32_t read_key_type() {
    const auto type = cursor_.number<std::uint32_t>();
    if (type >= key_types.size())
      file_.reject("has a key of the unknown type " + std::to_string(type));
    return type;
  }

  void read_key() {
    const std::string key = read_name();
    const std::uint32_t type = read_key_type();
    if (type == string_type) {
      metadata_[key] = keep_text(cursor_.number<std::uint64_t>());
    } else if (const std::optional<DType> dtype = key_types[type]) {
      std::uint64_t bits = 0;
      cursor_.text(dtype->size()).copy(reinterpret_cast<char*>(&bits), sizeof(bits));
      metadata_[key] = to_string(Scalar::from_bits(*dtype, bits));
      if (key != "general.alignment") return;
      if (dtype != uint32 || !std::has_single_bit(bits))
        file_.reject("its general.alignment must be a uint32 that is a power of two");
      alignment_ = static_cast<std::int64_t>(bits);
    } else {
      skip_list(1);
    }
  }

  void skip_list(int level) {
    if (level > most_levels) file_.reject("its lists nest deeper than the limit of 8 levels");
    const std::uint32_t type = read_key_type();
    // An item takes a byte at least, so a larger count fails all the same.
    const auto count = std::min<std::uint64_t>(cursor_.number<std::uint64_t>(), most_header_bytes);
    if (const std::optional<DType> dtype = key_types[type])
      return cursor_.skip(count * dtype->size());
    for (std::uint64_t k = 0; k < count; ++k)
      type == string_type ? cursor_.skip(cursor_.number<std::uint64_t>()) : skip_list(level + 1);
  }

  InputTensor read_record() {
    InputTensor tensor{.name = read_name(), .source = &file_};
    const auto require = [&](bool holds, const std::string& fault) {
      if (!holds) file_.reject(label(tensor) + ' ' + fault);
    };
    const auto rank = cursor_.number<std::uint32_t>();
    require(rank <= most_axes, "has more than 4 axes");
    while (tensor.shape.size() < rank) tensor.shape.push_back(cursor_.number<std::int64_t>());
    std::ranges::reverse(tensor.shape);
    const bool is_negative =
        std::ranges::any_of(tensor.shape, [](std::int64_t extent) { return extent < 0; });
    require(!is_negative && size_in_bits(element_type_of(float64), tensor.shape),
            "has a shape whose size overflows");

    const auto number = cursor_.number<std::uint32_t>();
    const auto* type = std::ranges::find(tensor_types, number, &TensorType::number);
    require(type != tensor_types.end(), "has the unknown type " + std::to_string(number));
    tensor.type = &element_type_of(type->dtype);
    if (const BlockType& block = type->block; !block.name.empty()) {
      require(rank > 0 && tensor.shape[rank - 1] % block.elements == 0 &&
                  tensor.shape[rank - 1] < std::int64_t{1} << 56,
              "has rows that are not whole blocks of " + std::string(block.name));
      tensor.shape[rank - 1] = tensor.shape[rank - 1] / block.elements * block.bytes;
      tensor.block_type = &block;
    }
    tensor.size_bytes = tensor.type->size_of(element_count(tensor.shape));
    tensor.offset = cursor_.number<std::int64_t>();
    require(tensor.offset >= 0 && tensor.offset % alignment_ == 0,
            "has an offset that is not aligned");
    return tensor;
  }

  /// Their offsets count from the aligned end of the header.
  void place(std::vector<InputTensor>& tensors) const {
    std::ranges::stable_sort(tensors, {}, [](const InputTensor& tensor) {
      return std::tie(tensor.offset, tensor.size_bytes);
    });
    const std::int64_t start = sdk::detail::divide_up(cursor_.position(), alignment_) * alignment_;
    std::int64_t end = 0;
    for (InputTensor& tensor : tensors) {
      if (tensor.offset < end) file_.reject(label(tensor) + " overlaps another");
      if (tensor.offset > file_.size() - start)
        file_.reject("is truncated: it ends before " + label(tensor));
      file_.require_bytes(start + tensor.offset, tensor.size_bytes, label(tensor));
      end = tensor.offset + tensor.size_bytes;
      tensor.offset += start;
    }
  }

  const Source& file_;
  Cursor cursor_;
  Json metadata_ = Json::object();
  std::uint64_t text_bytes_ = 0;
  std::int64_t alignment_ = 32;
};

}  // namespace

bool starts_as_gguf(std::string_view start) { return start.starts_with("GGUF"); }

Contents read_gguf(const Source& file) { return HeaderReader(file).read(); }

}  // namespace crosscast::formats
