#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "array/element_bytes.hpp"
#include "backend/device_state.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::detail {

/// Where a mapping starts. Two mappings of one file share bytes at different addresses.
struct FilePosition {
  std::pair<std::uint64_t, std::uint64_t> file;  ///< Its device and its inode.
  std::int64_t offset;
};

/// The memory that an array and its views share: its own, foreign, or none yet while one value
/// stands for all of it.
class Storage {
 public:
  /// Allocates.
  Storage(std::shared_ptr<DeviceState> device, const Container& container, std::int64_t size);
  /// Borrows.
  Storage(std::shared_ptr<DeviceState> device, const Container& container, const Memory& memory,
          Owner owner, std::optional<FilePosition> file_position = std::nullopt);
  /// Is constant.
  Storage(std::shared_ptr<DeviceState> device, std::int64_t size, const ElementBytes& value);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  const std::shared_ptr<DeviceState>& device() const { return device_; }
  const MemorySpace& memory_space() const { return memory_space_; }
  std::int64_t size() const { return memory_.size; }
  const std::optional<FilePosition>& file_position() const { return file_position_; }

  /// Once false, it stays false.
  bool is_constant() const { return is_constant_.load(std::memory_order_acquire); }
  std::optional<ElementBytes> constant_value() const;
  /// Replaces the one value, and returns false if the storage is no longer constant.
  bool set_constant_value(const ElementBytes& value);

  /// Whether another library knows the memory, and so may have queued work on it at any time.
  enum class Sharing {
    none,
    borrowed,
    lent  ///< That work must also end before the memory goes.
  };
  /// It means nothing for the host's own memory.
  void share(Sharing sharing);
  void wait_for_other_libraries() const {
    if (sharing_.load(std::memory_order_acquire) != Sharing::none) device_->synchronize();
  }

  /// Gives constant storage memory first. It is for a caller that looks only at where the memory
  /// is, or whose work a stream puts in order.
  const Memory& memory_without_waiting() {
    if (is_constant()) materialize(/*keep_value=*/true);
    return memory_;
  }
  /// The same, once other libraries' work on it is over.
  const Memory& memory() {
    wait_for_other_libraries();
    return memory_without_waiting();
  }
  /// The same, for a caller that is about to write all of it.
  const Memory& memory_to_overwrite() {
    if (is_constant()) materialize(/*keep_value=*/false);
    return memory();
  }

  /// Null unless the host can address the memory. Gives constant storage memory first.
  std::byte* host_address();

 private:
  void materialize(bool keep_value);

  std::shared_ptr<DeviceState> device_;  // First, so that it outlives the buffer.
  MemorySpace memory_space_;
  Buffer buffer_;
  Owner owner_;
  Memory memory_;
  std::optional<FilePosition> file_position_;
  std::atomic<Sharing> sharing_ = Sharing::none;

  std::atomic<bool> is_constant_ = false;
  mutable ForkSafeMutex<> constant_mutex_;
  ElementBytes value_{uint8};
};

}  // namespace crosscast::detail
