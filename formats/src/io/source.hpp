#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace crosscast::formats {

/// Bytes that any number of threads can read: a file, a member of an archive, or an array.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// What messages call it.
  virtual const std::filesystem::path& path() const = 0;
  virtual std::int64_t size() const = 0;
  /// Fills `bytes` from a range within `size`.
  virtual void read(std::int64_t offset, std::span<std::byte> bytes) const = 0;

  std::string read_text(std::int64_t offset, std::int64_t length) const;
  /// A little-endian integer of up to 8 bytes.
  std::uint64_t read_unsigned(std::int64_t offset, int length) const;

  /// Throws Error, for contents that break the format's rules.
  [[noreturn]] void reject(const std::string& cause) const;
  /// Rejects it as truncated unless it has `length` bytes at `offset` for `what`.
  void require_bytes(std::int64_t offset, std::int64_t length, const std::string& what) const;
};

}  // namespace crosscast::formats
