#include "input_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "file_error.hpp"

namespace crosscast::formats {
namespace {

/// With this, no size overflows, even counted in bits and after widening a byte to eight.
constexpr std::int64_t max_file_size = std::int64_t{1} << 56;

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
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

std::string InputFile::read_text(std::int64_t offset, std::int64_t length) const {
  std::string text(length, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

std::uint64_t InputFile::read_unsigned(std::int64_t offset, int length) const {
  std::uint64_t value = 0;
  read(offset, std::as_writable_bytes(std::span(&value, 1)).first(length));
  return value;
}

void InputFile::require_unchanged() const {
  struct stat now{};
  if (::fstat(descriptor_.get(), &now) != 0) fail_with_errno(path_, "read it");
  if (now.st_size != status_.st_size || now.st_mtim.tv_sec != status_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != status_.st_mtim.tv_nsec) {
    fail(ErrorCode::io, path_, "changed while it was read; try again when nothing is writing it");
  }
}

void InputFile::reject(const std::string& cause) const {
  fail(ErrorCode::file_format, path_, cause);
}

void InputFile::require_bytes(std::int64_t offset, std::int64_t length,
                              const std::string& what) const {
  if (length <= size() - offset) return;
  reject("is truncated: " + what + " needs " + std::to_string(length) + " bytes, and only " +
         std::to_string(size() - offset) + " are there");
}

}  // namespace crosscast::formats
