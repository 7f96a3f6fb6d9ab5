// The 4-bit layouts of bitsandbytes, whose codes are positions in a table of their own.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "crosscast/copy.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "files/elements.hpp"
#include "model/candidate.hpp"

namespace crosscast::formats {
namespace {

using sdk::detail::divide_up;

std::vector<float> floats_of(const Device& cpu, const InputTensor& tensor, std::int64_t first,
                             std::int64_t count) {
  return read_array(cpu, tensor, first, count).to_vector<float>(Mode::unchecked);
}

/// Numbers that are a table's entry times their block's scale.
struct Table {
  const InputTensor* entries;
  const InputTensor* scales;
  std::int64_t block;

  /// `scale(number)` gives that of a block.
  template <class Scale>
  std::vector<float> look_up(const Device& cpu, const std::vector<std::uint8_t>& codes,
                             std::int64_t first, const Scale& scale) const {
    const std::vector<float> table = floats_of(cpu, *entries, 0, entries->shape[0]);
    std::vector<float> values(codes.size());
    for (std::int64_t k = 0; k < std::ssize(codes);) {
      const float factor = scale((first + k) / block - first / block);
      const std::int64_t end = std::min(std::ssize(codes), k + block - (first + k) % block);
      for (; k < end; ++k) values[k] = table[codes[k]] * factor;
    }
    return values;
  }
};

struct Decoder {
  const InputTensor* codes;
  Table table;
  /// With this, the scales are codes themselves, and `offset` is added to what those give.
  std::optional<Table> nested = std::nullopt;
  float offset = 0;

  std::vector<float> scales(const Device& cpu, std::int64_t first, std::int64_t count) const {
    if (!nested) return floats_of(cpu, *table.scales, first, count);
    const std::int64_t start = first / nested->block;
    const std::vector<float> outer =
        floats_of(cpu, *nested->scales, start, divide_up(first + count, nested->block) - start);
    std::vector<float> values =
        nested->look_up(cpu, read_array(cpu, *table.scales, first, count).to_vector<std::uint8_t>(),
                        first, [&](std::int64_t k) { return outer[k]; });
    for (float& value : values) value += offset;
    return values;
  }

  void operator()(std::int64_t first, const Array& values, Mode mode) const {
    if (values.size() == 0) return;
    const Device cpu = values.device();
    const auto bytes =
        read_array(cpu, *codes, first / 2, divide_up(values.size(), 2)).span<const std::uint8_t>();
    std::vector<std::uint8_t> nibbles(values.size());
    // The first of each pair is in the high half.
    for (std::size_t k = 0; k < nibbles.size(); ++k)
      nibbles[k] = bytes[k / 2] >> (k % 2 == 0 ? 4 : 0) & 15;
    const std::vector<float> factors =
        scales(cpu, first / table.block, divide_up(values.size(), table.block));
    copy(cpu.runtime().wrap(
             table.look_up(cpu, nibbles, first, [&](std::int64_t k) { return factors[k]; })),
         values, {.mode = mode});
  }
};

Json read_state(const Candidate& candidate, const InputTensor& state) {
  constexpr std::int64_t longest = 1 << 16;
  require(is_one_of(state, {uint8}) && state.size_bytes <= longest,
          label(state) + " is not a short text");
  try {
    const auto text =
        read_array(candidate.cpu, state, 0, state.size_bytes).to_vector<std::uint8_t>();
    return parse_json(std::string(text.begin(), text.end()), state.source->path());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::file_format) throw;
    throw Undecodable{label(state) + " is not JSON"};
  }
}

/// For `count` codes with so many possible values. `kind` is empty, or "nested_".
Table claim_table(Candidate& candidate, const Json& state, const std::string& kind,
                  std::int64_t count, std::int64_t entries) {
  const Json& block = member_of(state, kind + "blocksize");
  require(
      block.is_number_unsigned() && block > 0 && block <= longest_row && block.get<int>() % 2 == 0,
      "its state has no usable block size");
  const Table table{&candidate.claim_required(candidate.name + '.' + kind + "quant_map"),
                    &candidate.claim_required(candidate.name + '.' + kind + "absmax"),
                    block.get<std::int64_t>()};
  require(table.entries->shape == Dims{entries} &&
              table.scales->shape == Dims{divide_up(count, table.block)},
          "its table or its scales have the wrong length");
  return table;
}

Dims shape_in(const Json& state) {
  const Json& extents = member_of(state, "shape");
  require(extents.is_array() && extents.size() <= max_rank, "its state has no shape");
  Dims shape;
  for (const Json& extent : extents) {
    require(extent.is_number_unsigned() && extent < std::int64_t{1} << 56,
            "its state has no shape");
    shape.push_back(extent.get<std::int64_t>());
  }
  require(size_in_bits(element_type_of(float32), shape).has_value(),
          "the size of its shape overflows");
  return shape;
}

}  // namespace

bool recognise_bitsandbytes(Candidate& candidate) {
  const InputTensor* stored_state = nullptr;
  for (const char* kind : {"nf4", "fp4"}) {
    if (stored_state != nullptr) break;
    stored_state = candidate.claim(candidate.name + ".quant_state.bitsandbytes__" + kind);
    candidate.quantization.scheme = kind;
  }
  if (stored_state == nullptr) return false;

  const Json state = read_state(candidate, *stored_state);
  const Dims shape = shape_in(state);
  const std::int64_t count = element_count(shape);
  require(is_one_of(candidate.codes, {uint8}) && candidate.codes.size_bytes == divide_up(count, 2),
          "its codes are not the bytes of shape " + to_string(shape));
  candidate.shape = shape;
  Decoder decoder{&candidate.codes, claim_table(candidate, state, "", count, 16)};
  if (const Json& offset = member_of(state, "nested_offset"); offset.is_number()) {
    decoder.nested = claim_table(candidate, state, "nested_", decoder.table.scales->shape[0], 256);
    decoder.offset = Scalar(offset.get<double>()).as<float>(Mode::unchecked);
  }
  require(is_one_of(*decoder.table.scales, {uint8}) == decoder.nested.has_value(),
          "its scales do not have the dtype that its state implies");
  candidate.quantization.granule = decoder.table.block;
  candidate.quantization.decode = decoder;
  return true;
}

}  // namespace crosscast::formats
