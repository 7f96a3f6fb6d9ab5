#include "io/source.hpp"

#include "io/file_error.hpp"

namespace crosscast::formats {

std::string Source::read_text(std::int64_t offset, std::int64_t length) const {
  std::string text(length, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

std::uint64_t Source::read_unsigned(std::int64_t offset, int length) const {
  std::uint64_t value = 0;
  read(offset, std::as_writable_bytes(std::span(&value, 1)).first(length));
  return value;
}

void Source::reject(const std::string& cause) const { fail(ErrorCode::file_format, path(), cause); }

void Source::require_bytes(std::int64_t offset, std::int64_t length,
                           const std::string& what) const {
  if (length <= size() - offset) return;
  reject("is truncated: " + what + " needs " + std::to_string(length) + " bytes, and only " +
         std::to_string(size() - offset) + " are there");
}

}  // namespace crosscast::formats
