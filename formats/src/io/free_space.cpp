#include "io/free_space.hpp"

#include <sys/resource.h>

#include <string>
#include <utility>

#include "io/file_error.hpp"

namespace crosscast::formats {

void refuse_room(const std::filesystem::path& file, std::int64_t size, const std::string& reason) {
  fail(ErrorCode::io, file, "cannot make room for " + std::to_string(size) + " bytes: " + reason);
}

std::optional<std::int64_t> free_bytes(const struct statvfs& file_system) {
  const bool reports_size = file_system.f_blocks != 0 && file_system.f_frsize != 0;
  std::int64_t bytes = 0;
  // Some report the largest number that there is, to say that they do not know.
  if (!reports_size || __builtin_mul_overflow(file_system.f_bavail, file_system.f_frsize, &bytes)) {
    return std::nullopt;
  }
  return bytes;
}

void require_free_space(const OutputPath& path, std::int64_t size) {
  struct statvfs file_system{};
  if (::statvfs(path.target.parent_path().c_str(), &file_system) != 0) return;
  if (const auto available = free_bytes(file_system); available && size > *available) {
    refuse_room(path.given, size,
                "its file system has " + std::to_string(*available) +
                    " free; free some space, or write to another one");
  }
}

void require_room(const OutputPath& path, std::int64_t size) {
  // Passing this limit raises SIGXFSZ, which ends a program that does not expect it.
  if (rlimit limit{};
      ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && std::cmp_greater(size, limit.rlim_cur)) {
    refuse_room(path.given, size,
                "this process may write files of up to " + std::to_string(limit.rlim_cur) +
                    "; raise the limit with `ulimit -f`");
  }
  require_free_space(path, size);
}

}  // namespace crosscast::formats
