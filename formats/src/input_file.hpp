#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "descriptor.hpp"

namespace crosscast::formats {

/// A regular file that any number of threads can read. It is never mapped, because a mapped file
/// that shrinks kills the process.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  /// As it was when the file was opened.
  std::int64_t size() const { return status_.st_size; }

  /// Fills `bytes` from a range within `size`. Throws Error if the file no longer has it.
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  std::string read_text(std::int64_t offset, std::int64_t length) const;
  /// A little-endian integer of up to 8 bytes.
  std::uint64_t read_unsigned(std::int64_t offset, int length) const;

  /// Throws Error if the file has been written to since it was opened.
  void require_unchanged() const;

  /// Throws Error, for contents that break the format's rules.
  [[noreturn]] void reject(const std::string& cause) const;
  /// Rejects the file as truncated unless it has `length` bytes at `offset` for `what`.
  void require_bytes(std::int64_t offset, std::int64_t length, const std::string& what) const;

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
  struct stat status_{};
};

}  // namespace crosscast::formats
