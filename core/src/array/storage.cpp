#include "array/storage.hpp"

#include <exception>
#include <utility>

namespace crosscast::detail {

Storage::Storage(std::shared_ptr<DeviceState> device, const Container& container, std::int64_t size)
    : device_(std::move(device)),
      memory_space_(device_.get(), container),
      buffer_(device_->allocate(container, size)),
      memory_{buffer_.get(), size} {}

Storage::Storage(std::shared_ptr<DeviceState> device, const Container& container,
                 const Memory& memory, Owner owner, std::optional<FilePosition> file_position)
    : device_(std::move(device)),
      memory_space_(device_.get(), container),
      owner_(std::move(owner)),
      memory_(memory),
      file_position_(std::move(file_position)) {}

Storage::Storage(std::shared_ptr<DeviceState> device, std::int64_t size, const ElementBytes& value)
    : device_(std::move(device)),
      memory_space_(device_.get(), device_->container()),
      memory_{nullptr, size},
      is_constant_(true),
      value_(value) {}

Storage::~Storage() {
  try {
    if (sharing_ == Sharing::lent) wait_for_other_libraries();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // There is no one to tell, and work that has failed is over too.
  }
}

void Storage::share(Sharing sharing) {
  if (memory_space_.device != nullptr) sharing_.store(sharing, std::memory_order_release);
}

std::optional<ElementBytes> Storage::constant_value() const {
  if (!is_constant()) return std::nullopt;
  const std::scoped_lock lock(constant_mutex_);
  return is_constant() ? std::optional(value_) : std::nullopt;
}

bool Storage::set_constant_value(const ElementBytes& value) {
  if (!is_constant()) return false;
  const std::scoped_lock lock(constant_mutex_);
  value_ = value;
  return is_constant();
}

void Storage::materialize(bool keep_value) {
  const std::scoped_lock lock(constant_mutex_);
  if (!is_constant()) return;
  Buffer buffer = device_->allocate(*memory_space_.container, size());
  if (keep_value && size() > 0) {
    const DType dtype = value_.dtype;
    IterationSpace everywhere(Dims{size() / dtype.size()}, Side::count);
    everywhere.pack(Side::destination, dtype.size());
    RoutedCopy(device_->runtime(), value_.endpoint(), {memory_space_, dtype}, everywhere,
               Mode::unchecked)
        .run(value_.memory(), {buffer.get(), size()});
  }
  buffer_ = std::move(buffer);
  memory_.handle = buffer_.get();
  is_constant_.store(false, std::memory_order_release);
}

std::byte* Storage::host_address() {
  if (memory_space_.container->host_view() == nullptr || memory().handle == nullptr) return nullptr;
  return detail::host_address(memory_space_, memory_);
}

}  // namespace crosscast::detail
