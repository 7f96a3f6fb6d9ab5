#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "io/descriptor.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

/// A regular file that any number of threads can read. It is never mapped, because a mapped file
/// that shrinks kills the process.
class InputFile final : public Source {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const std::filesystem::path& path, Descriptor descriptor);

  const std::filesystem::path& path() const override { return path_; }
  /// As it was when the file was opened.
  std::int64_t size() const override { return status_.st_size; }
  /// Throws Error if the file no longer has the range.
  void read(std::int64_t offset, std::span<std::byte> bytes) const override;

  /// Throws Error if the file has been written to since it was opened.
  void require_unchanged() const;

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
  struct stat status_{};
};

}  // namespace crosscast::formats
