// Both ways are expressions over groups: the fewest elements that fill whole bytes. A group's
// elements are read and written as one word, so four int2 are a uint32 and pack into one byte.
#include "crosscast/packing.hpp"

#include <numeric>
#include <string>
#include <vector>

#include "algorithms/operands.hpp"
#include "array/array_state.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"

namespace crosscast {
namespace detail {
namespace {

struct Group {
  Group(DType dtype, std::string_view action)
      : bits(dtype.bits()), elements(std::lcm(bits, 8) / bits), bytes(std::lcm(bits, 8) / 8) {
    if (bits < 8) return;
    refuse(action, std::string(dtype.name()) +
                       " takes whole bytes, so it is dense already; only dtypes of 2, 4 and 6 bits "
                       "are packed");
  }

  DType word() const { return DType(sdk::integer_dtype(elements, /*is_signed=*/false)); }
  int mask() const { return (1 << bits) - 1; }
  std::int64_t packed_size(std::int64_t count) const {
    return count / elements * bytes + sdk::detail::divide_up(count % elements * bits, 8);
  }

  int bits;
  int elements;
  int bytes;
};

/// Both have one axis of uint8 and whole groups, and the elements are aligned for their words.
void pack_groups(const Array& elements, const Array& bytes, const Group& group) {
  const Array words = elements.reinterpret(group.word());
  Expression dense = words & group.mask();
  for (int k = 1; k < group.elements; ++k)
    dense = dense | (words >> k * (8 - group.bits) & group.mask() << k * group.bits);
  std::vector<Output> outputs;
  outputs.reserve(group.bytes);
  for (int k = 0; k < group.bytes; ++k) {
    outputs.push_back(
        {bytes.slice(0, {k, {}, group.bytes}), k == 0 ? dense : dense >> 8 * k, Mode::unchecked});
  }
  assign(outputs);
}

void unpack_groups(const Array& bytes, const Array& elements, const Group& group) {
  const auto byte = [&](int k) { return cast(bytes.slice(0, {k, {}, group.bytes}), group.word()); };
  Expression dense = byte(0);
  for (int k = 1; k < group.bytes; ++k) dense = dense | byte(k) << 8 * k;
  Expression words = dense & group.mask();
  for (int k = 1; k < group.elements; ++k)
    words = words | (dense << k * (8 - group.bits) & group.mask() << 8 * k);
  elements.reinterpret(group.word()).assign(words);
}

/// With one axis of uint8, that starts at a multiple of `alignment` bytes.
Array flat_bytes(const Array& array, int alignment) {
  const ArrayState& state = state_of(array);
  const auto start = [&] {
    const NativeMemory memory = array.native();
    return memory.offset + (memory.is_address ? reinterpret_cast<std::intptr_t>(memory.handle) : 0);
  };
  if (state.contiguous && !array.is_constant() && start() % alignment == 0)
    return array.reinterpret(uint8).reshape({array.size()});
  return array.clone().reinterpret(uint8).reshape({array.size()});
}

/// Runs `work(source, destination, group)` on the whole groups, and then on the rest, padded.
void by_groups(const Array& source, int source_step, const Array& destination, int destination_step,
               const Group& group, void (*work)(const Array&, const Array&, const Group&)) {
  const std::int64_t whole =
      std::min(source.size() / source_step, destination.size() / destination_step);
  work(source.offset(0, whole * source_step), destination.offset(0, whole * destination_step),
       group);
  const Array rest = source.offset(whole * source_step);
  const Array end = destination.offset(whole * destination_step);
  if (end.size() == 0) return;
  const Array padded = full(source.device(), {source_step}, 0, uint8);
  const Array last = empty(source.device(), {destination_step}, uint8);
  copy(rest, padded.offset(0, rest.size()));
  work(padded, last, group);
  copy(last.offset(0, end.size()), end);
}

}  // namespace
}  // namespace detail

Array pack(const Array& values) {
  const detail::Group group(values.dtype(), "pack");
  Array bytes = empty(values.device(), {group.packed_size(values.size())}, uint8);
  detail::by_groups(detail::flat_bytes(values, group.elements), group.elements, bytes, group.bytes,
                    group, detail::pack_groups);
  return bytes;
}

Array unpack(const Array& bytes, DType dtype, const std::optional<Dims>& shape) {
  const detail::Group group(dtype, "unpack");
  if (bytes.dtype() != uint8 && bytes.dtype() != int8) {
    detail::refuse("unpack", "the bytes must be uint8, not " + std::string(bytes.dtype().name()) +
                                 "; reinterpret them first");
  }
  const Dims extents =
      shape.value_or(Dims{detail::multiply(bytes.size(), 8, bytes.shape()) / group.bits});
  const std::int64_t count = element_count(extents);
  if (group.packed_size(count) != bytes.size()) {
    detail::refuse("unpack", std::string(dtype.name()) + to_string(extents) + " takes " +
                                 std::to_string(group.packed_size(count)) + " bytes, not " +
                                 std::to_string(bytes.size()));
  }
  Array values = empty(bytes.device(), extents, dtype);
  detail::by_groups(detail::flat_bytes(bytes, 1), group.bytes,
                    values.reinterpret(uint8).reshape({count}), group.elements, group,
                    detail::unpack_groups);
  return values;
}

}  // namespace crosscast
