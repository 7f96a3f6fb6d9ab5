#include "backend/device_state.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/backend.hpp"
#include "backend/sink.hpp"
#include "crosscast/error.hpp"
#include "crosscast/sdk/detail/host_memory.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

/// Large enough that a call and a wait cost little beside moving it, and small enough that a
/// pipeline fills quickly.
constexpr std::int64_t largest_chunk = 4 << 20;
constexpr std::int64_t smallest_chunk = 256;

}  // namespace

void ReleaseBuffer::operator()(void* handle) const {
  if (container->is_builtin()) {
    std::free(handle);
  } else {
    device->backend().plugin().release(device->handle(), container->id, handle);
  }
}

DeviceState::DeviceState(RuntimeState& runtime, const Backend* backend, int index, DeviceInfo info,
                         std::vector<const Container*> containers, const Container* staging)
    : runtime_(runtime),
      backend_(backend),
      index_(index),
      info_(std::move(info)),
      containers_(std::move(containers)),
      staging_(staging) {
  for (const Container* container : containers_) info_.containers.push_back(container->name);
}

DeviceState::DeviceState(const DeviceState& model, xc_device* handle)
    : runtime_(model.runtime_),
      backend_(model.backend_),
      index_(model.index_),
      info_(model.info_),
      containers_(model.containers_),
      staging_(model.staging_),
      is_open_(true),
      handle_(handle) {
  info_.name += " (adopted)";
}

DeviceState::~DeviceState() {
  idle_streams_.clear();
  chunks_.clear();
  staging_chunks_.clear();
  if (is_open_) backend_->plugin().close(handle_);
}

const Container& DeviceState::container(std::string_view name) const {
  if (name.empty()) return *containers_.front();
  const auto found = std::ranges::find(containers_, lower_case(name), &Container::name);
  if (found == containers_.end()) {
    throw Error(ErrorCode::invalid_argument,
                info_.name + ": " + unknown_name("container", name, info_.containers));
  }
  return **found;
}

xc_device* DeviceState::handle() {
  if (is_open_.load(std::memory_order_acquire)) return handle_;
  const std::scoped_lock lock(open_mutex_);
  if (!is_open_) {
    const xc_plugin& plugin = backend_->plugin();
    Sink sink;
    sink.check(plugin.open(plugin.context, index_, &handle_, &sink), name(), "open the device");
    is_open_.store(true, std::memory_order_release);
  }
  return handle_;
}

Buffer DeviceState::allocate(const Container& container, std::int64_t size) {
  if (size == 0) return nullptr;
  const auto action = [size] { return "allocate " + std::to_string(size) + " bytes"; };
  if (info_.max_allocation > 0 && size > info_.max_allocation) {
    throw Error(ErrorCode::out_of_memory, name() + ": cannot " + action() +
                                              ": the device's limit for one allocation is " +
                                              std::to_string(info_.max_allocation) + " bytes");
  }
  while (true) {
    Sink sink;
    void* memory = nullptr;
    xc_status status = XC_OK;
    if (container.is_builtin()) {
      memory = sdk::detail::allocate_on_host(size);
      if (memory == nullptr) status = XC_OUT_OF_MEMORY;
    } else {
      status = backend_->plugin().allocate(handle(), container.id, size, &memory, &sink);
    }
    if (status == XC_OK) return {memory, {this, &container}};
    if (status != XC_OUT_OF_MEMORY || !(chunks_.clear() || staging_chunks_.clear())) {
      sink.fail(status, name(), action());
    }
  }
}

void DeviceState::release_idle_memory() {
  idle_streams_.clear();
  chunks_.clear();
  staging_chunks_.clear();
  if (!is_open_.load(std::memory_order_acquire)) return;
  if (const auto release = backend_->memory_pool().release_idle) {
    Sink sink;
    sink.check(release(handle_, &sink), name(), "release idle memory");
  }
}

void DeviceState::synchronize() {
  if (const auto wait = backend_->shared_memory().synchronize) {
    Sink sink;
    sink.check(wait(handle(), &sink), name(), "wait for other libraries' work");
  }
}

const xc_streams* DeviceState::streams() const {
  return container().is_builtin() ? nullptr : backend_->streams();
}

NativeStream DeviceState::create_stream() {
  Sink sink;
  xc_stream* stream = nullptr;
  sink.check(streams()->create(handle(), &stream, &sink), name(), "create a stream");
  return {stream, streams()->destroy};
}

std::int64_t DeviceState::chunk_size() const {
  std::int64_t size = largest_chunk;
  if (info_.max_allocation > 0) size = std::min(size, info_.max_allocation);
  if (info_.memory > 0) size = std::min(size, info_.memory / 32);
  return std::max(size, smallest_chunk);
}

Pool<Buffer>::Lease DeviceState::lend_chunk(const Container& container) {
  Pool<Buffer>& pool = &container == staging_ ? staging_chunks_ : chunks_;
  return pool.lend([&] { return allocate(container, chunk_size()); });
}

Pool<NativeStream>::Lease DeviceState::lend_stream() {
  return idle_streams_.lend([this] { return create_stream(); });
}

std::string MemorySpace::name() const {
  if (device == nullptr) return container->name;
  if (container == &device->container()) return device->name();
  return device->name() + " (" + container->name + ")";
}

}  // namespace crosscast::detail
