#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace crosscast::formats {

/// Where converted bytes go: a file, or an array.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Any number of threads may write to separate ranges.
  virtual void write(std::int64_t offset, std::span<const std::byte> bytes) const = 0;
  /// Sends what has been written on its way to the disk, if there is one.
  virtual void start_flush() const {}
};

}  // namespace crosscast::formats
