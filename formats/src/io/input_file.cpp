#include "io/input_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "io/file_error.hpp"

namespace crosscast::formats {
namespace {

/// With this, no size overflows, even counted in bits and after widening a byte to eight.
constexpr std::int64_t max_file_size = std::int64_t{1} << 56;

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
InputFile::InputFile(const std::filesystem::path& path)
    : InputFile(path, Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))) {}

InputFile::InputFile(const std::filesystem::path& path, Descriptor descriptor)
    : path_(path), descriptor_(std::move(descriptor)) {
  if (!descriptor_.is_open() || ::fstat(descriptor_.get(), &status_) != 0) {
    fail_with_errno(path_, "open it");
  }
  if (S_ISDIR(status_.st_mode)) fail(ErrorCode::io, path_, "is a folder; name a file in it");
  if (!S_ISREG(status_.st_mode)) {
    fail(ErrorCode::io, path_, "is not a regular file; save the data to one first");
  }
  if (size() > max_file_size) fail(ErrorCode::io, path_, "is larger than the limit of 64 PiB");
}

void InputFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(descriptor_.get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno(path_, "read it");
    if (count == 0) {
      fail(ErrorCode::io, path_, "shrank while it was read; try again when nothing is writing it");
    }
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void InputFile::require_unchanged() const {
  struct stat now{};
  if (::fstat(descriptor_.get(), &now) != 0) fail_with_errno(path_, "read it");
  if (now.st_size != status_.st_size || now.st_mtim.tv_sec != status_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != status_.st_mtim.tv_nsec) {
    fail(ErrorCode::io, path_, "changed while it was read; try again when nothing is writing it");
  }
}

}  // namespace crosscast::formats
