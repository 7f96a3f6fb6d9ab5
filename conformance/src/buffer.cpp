#include "buffer.hpp"

#include <algorithm>
#include <utility>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::conformance {

Image::Image(std::int64_t size, Random& random) : bytes_(size) {
  std::int64_t offset = 0;
  for (; offset + 8 <= size; offset += 8) store(offset, 8, random.bits());
  for (; offset < size; ++offset) store(offset, 1, random.bits());
}

std::optional<std::int64_t> Image::first_difference(const Image& other) const {
  // std::equal compares whole blocks, and std::mismatch single bytes.
  if (std::equal(bytes_.begin(), bytes_.end(), other.bytes_.begin())) return std::nullopt;
  return std::mismatch(bytes_.begin(), bytes_.end(), other.bytes_.begin()).first - bytes_.begin();
}

Buffer::Buffer(const Device& device, const BufferPlacement& placement, Image original)
    : original_(std::move(original)),
      bytes_(empty(placement.is_host ? device.runtime().cpu() : placement.device.value_or(device),
                   {std::ssize(original_.bytes())}, uint8, placement.container)) {
  upload(original_, bytes_);
}

void upload(const Image& image, const Array& bytes) {
  if (bytes.is_host_accessible()) {
    std::memcpy(bytes.mutable_data(), image.bytes().data(), image.bytes().size());
  } else {
    copy(bytes.device().runtime().wrap(image.bytes()), bytes);
  }
}

Image download(const Array& bytes) {
  Image image(bytes.size());
  if (bytes.is_host_accessible()) {
    std::memcpy(image.bytes().data(), bytes.data(), image.bytes().size());
  } else {
    copy(bytes, bytes.device().runtime().wrap(image.bytes()));
  }
  return image;
}

}  // namespace crosscast::conformance
