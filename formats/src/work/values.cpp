#include "work/values.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <vector>

#include "crosscast/algorithms.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/runtime.hpp"
#include "files/elements.hpp"
#include "model/quantization.hpp"
#include "work/long_double.hpp"
#include "work/tile_queue.hpp"

namespace crosscast::formats {
namespace {

/// As integers, magnitudes keep their order, with infinity and then NaN above the rest.
float largest_magnitude(const Array& values) {
  const sdk::Format& format = sdk::format_of(values.dtype().id());
  const Array bits =
      values.reinterpret(DType(sdk::integer_dtype(format.size(), /*is_signed=*/true)));
  return Scalar::from_bits(values.dtype(), max(bits & (format.sign_bit() - 1)).bits()).as<float>();
}

}  // namespace

Array read_values(const Device& cpu, const InputTensor& tensor, std::int64_t first,
                  std::int64_t count) {
  if (tensor.quantization != nullptr) {
    Array values = empty(cpu, {count}, float32);
    decode_into(tensor, first, values, Mode::unchecked);
    return values;
  }
  if (!tensor.type->is_long_double()) return read_array(cpu, tensor, first, count);
  const Array bytes = empty(cpu, {tensor.type->size_of(count)}, uint8);
  read_elements(cpu, tensor, first, bytes_of(bytes));
  round_long_doubles_to_odd(bytes_of(bytes));
  return bytes.reinterpret(float64).offset(0, count);
}

void find_largest_magnitudes(const Device& cpu, std::span<const OutputTensor> tensors,
                             ProgressMeter& meter) {
  std::vector<OutputTensor> members;
  std::vector<MagnitudeGroup*> groups;  // One for each member.
  for (const OutputTensor& tensor : tensors) {
    MagnitudeGroup* group = tensor.encoder ? tensor.encoder->group() : nullptr;
    if (group == nullptr || group->largest) continue;
    group->largest = 0;
    for (const InputTensor* member : group->members) {
      members.push_back({member, member->type, OutputTensor::only_read});
      groups.push_back(group);
    }
  }
  if (members.empty()) return;

  std::mutex mutex;
  TileWork work = [&](const OutputTensor& member, const IterationSpace& tile) {
    MagnitudeGroup& group = *groups[&member - members.data()];
    Array values = read_values(cpu, *member.source, tile.offset(row_major), tile.size());
    if (values.dtype() != group.dtype) values = values.to(group.dtype, Mode::saturate);
    // A value that is not finite is reported when it is to be encoded.
    if (const float largest = largest_magnitude(values); std::isfinite(largest)) {
      const std::scoped_lock lock(mutex);
      group.largest = std::max(group.largest.value_or(0), largest);
    }
    return std::nullopt;
  };
  for_each_tile(
      members, budget_for(members, cpu), [&] { return work; },
      [&](std::int64_t /*bytes*/) { meter.add(0); });
}

}  // namespace crosscast::formats
