#include "backlog.hpp"

#include <string>
#include <utility>

#include "buffer.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/detail/registrations.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::conformance {
namespace {

constexpr std::int64_t block_size = 2 << 20;
constexpr int shortest = 8;
constexpr int longest = 64;
constexpr int margin = 4;

}  // namespace

bool has_streams(const Device& device) {
  const detail::Registrations registrations(device.runtime(), device.info().backend);
  return registrations.extension(XC_EXTENSION_STREAMS) != nullptr;
}

Array transferable_bytes(const Device& device, std::int64_t size) {
  const Array on_device = empty(device, {size}, uint8);
  const auto is_direct = [&on_device](const Array& bytes) {
    return !Plan(bytes, on_device).is_staged() && !Plan(on_device, bytes).is_staged();
  };
  Array plain = empty(device.runtime().cpu(), {size}, uint8);
  if (is_direct(plain)) return plain;
  for (const std::string& container : device.info().containers) {
    Array bytes = empty(device, {size}, uint8, container);
    if (bytes.is_host_accessible() && is_direct(bytes)) return bytes;
  }
  return plain;
}

Backlog::Backlog(const Device& device, bool uploads)
    : source_(transferable_bytes(device, block_size)),
      destination_(empty(device, {block_size}, uint8)) {
  if (!has_streams(device)) return;
  if (!uploads) std::swap(source_, destination_);
  upload(Image(block_size), source_);
  length_ = shortest;
  while (length_ < longest && !(is_overtaken(device) && is_overtaken(device))) length_ *= 2;
  length_ *= margin;
}

void Backlog::queue(const Stream& stream) const {
  for (int left = length_; left > 0; --left) copy_async(source_, destination_, stream);
}

bool Backlog::is_overtaken(const Device& device) const {
  const Array bytes = transferable_bytes(device, 1);
  const Array target = empty(device, {1}, uint8);
  upload(Image(1), bytes);
  const Stream busy(device);
  const Stream idle(device);
  queue(busy);
  const Event end = busy.record();
  copy_async(bytes, target, idle);
  idle.wait();
  return !end.is_reached();
}

}  // namespace crosscast::conformance
