#include "files/elements.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::formats {
namespace {

/// With the size known, compilers make one instruction of each reversal.
template <std::size_t Size>
void reverse_each(std::span<std::byte> bytes) {
  for (std::size_t start = 0; start < bytes.size(); start += Size) {
    std::byte word[Size];
    std::memcpy(word, &bytes[start], Size);
    for (std::size_t k = 0; k < Size; ++k) bytes[start + k] = word[Size - 1 - k];
  }
}

Dims strides_of(const InputTensor& tensor) {
  if (tensor.strides != nullptr) return *tensor.strides;
  const std::size_t rank = tensor.shape.size();
  Dims strides = tensor.shape;
  std::int64_t stride = 1;
  for (std::size_t k = 0; k < rank; ++k) {
    const std::size_t axis = tensor.is_column_major ? k : rank - 1 - k;
    strides[axis] = std::exchange(stride, stride * tensor.shape[axis]);
  }
  return strides;
}

/// Copies strided elements of a file into arrays. It reads all the bytes from the first element to
/// the last where those are few enough, or mostly wanted. Otherwise it halves the widest axis.
class Gatherer {
 public:
  Gatherer(const Source& source, Dims byte_strides)
      : source_(source), strides_(std::move(byte_strides)) {}

  void gather(std::int64_t offset, const Array& destination) {
    constexpr std::int64_t longest_read = 1 << 20;
    // A read costs as much as copying this many bytes, so smaller gaps are read too.
    constexpr std::int64_t gap_worth_a_read = 4096;
    const Dims& shape = destination.shape();
    const auto reach = [&](int axis) { return (shape[axis] - 1) * strides_[axis]; };
    std::int64_t span = destination.dtype().size();
    int widest = 0;
    for (int axis = 0; axis < destination.rank(); ++axis) {
      span += reach(axis);
      if (reach(axis) > 0 && (reach(widest) == 0 || strides_[axis] > strides_[widest]))
        widest = axis;
    }
    const std::int64_t gap = strides_[widest] - (span - reach(widest));
    if (reach(widest) == 0 || (span <= longest_read && gap <= gap_worth_a_read)) {
      buffer_.resize(std::max<std::size_t>(buffer_.size(), span));
      source_.read(offset, std::span(buffer_).first(span));
      return copy(destination.device().runtime().wrap_bytes(buffer_.data(), destination.dtype(),
                                                            shape, strides_),
                  destination);
    }
    const std::int64_t half = shape[widest] / 2;
    gather(offset, destination.slice(widest, {0, half}));
    gather(offset + half * strides_[widest], destination.slice(widest, {half}));
  }

 private:
  const Source& source_;
  Dims strides_;
  std::vector<std::byte> buffer_;
};

void gather(const Device& cpu, const InputTensor& tensor, std::int64_t first,
            std::span<std::byte> bytes) {
  const int size = tensor.type->size();
  // Any dtype of the right size moves the bits.
  const DType word = size == 16 ? complex128 : DType(sdk::integer_dtype(size, /*is_signed=*/false));
  Dims strides = strides_of(tensor);
  for (std::int64_t& stride : strides) stride *= size;
  Gatherer gatherer(*tensor.source, strides);
  for_each_tile(
      tensor.shape, first, std::ssize(bytes) / size, [&](const Dims& corner, const Dims& extents) {
        const Array tile = cpu.runtime().wrap_bytes(bytes.data(), word, extents);
        gatherer.gather(
            std::inner_product(corner.begin(), corner.end(), strides.begin(), tensor.offset), tile);
        bytes = bytes.subspan(tile.size_bytes());
      });
}

}  // namespace

bool needs_transposing(const InputTensor& tensor) {
  return tensor.is_column_major &&
         std::ranges::count_if(tensor.shape, [](std::int64_t extent) { return extent != 1; }) > 1;
}

void swap_byte_order(std::span<std::byte> bytes, const ElementType& type) {
  const int size = type.is_complex() ? type.size() / 2 : type.size();
  if (size == 2) reverse_each<2>(bytes);
  if (size == 4) reverse_each<4>(bytes);
  if (size == 8) reverse_each<8>(bytes);
  if (size > 8) reverse_each<sizeof(long double)>(bytes);
}

void read_elements(const Device& cpu, const InputTensor& tensor, std::int64_t first,
                   std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  if (tensor.strides == nullptr && !needs_transposing(tensor)) {
    tensor.source->read(tensor.offset + tensor.type->size_of(first), bytes);
  } else {
    gather(cpu, tensor, first, bytes);
  }
  if (tensor.is_big_endian) swap_byte_order(bytes, *tensor.type);
}

Array read_array(const Device& cpu, const InputTensor& tensor, std::int64_t first,
                 std::int64_t count) {
  const ElementType& type = *tensor.type;
  const DType dtype = type.dtype.value_or(uint8);
  // Four packed elements of any width fill whole bytes.
  const std::int64_t skipped = type.is_packed() ? first % 4 : 0;
  const Array stored = type.is_packed()
                           ? empty(cpu, {((skipped + count) * type.bits + 7) / 8}, uint8)
                           : empty(cpu, {count}, dtype);
  read_elements(cpu, tensor, first - skipped, bytes_of(stored));
  return type.is_packed() ? unpack(stored, dtype).offset(skipped, count) : stored;
}

InputTensor transposed(InputTensor tensor, Dims& strides) {
  const std::size_t last = tensor.shape.size() - 1;
  strides = strides_of(tensor);
  tensor.strides = &strides;
  tensor.is_column_major = false;
  std::swap(strides[last - 1], strides[last]);
  std::swap(tensor.shape[last - 1], tensor.shape[last]);
  return tensor;
}

void for_each_tile(const Dims& shape, std::int64_t first, std::int64_t count,
                   const std::function<void(const Dims& corner, const Dims& extents)>& visit) {
  while (count > 0) {
    // From the innermost axis outward, each is taken as far as it goes, until one is not whole.
    const Dims corner = unravel(first, shape);
    Dims extents = shape;
    std::ranges::fill(extents, 1);
    std::int64_t size = 1;
    for (std::size_t axis = shape.size(); axis-- > 0 && size <= count;) {
      extents[axis] = std::min(shape[axis] - corner[axis], count / size);
      size *= extents[axis];
      if (extents[axis] < shape[axis]) break;
    }
    visit(corner, extents);
    first += size;
    count -= size;
  }
}

}  // namespace crosscast::formats
