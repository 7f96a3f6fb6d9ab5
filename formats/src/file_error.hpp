#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"

namespace crosscast::formats {

/// Every message about a file starts with its name.
inline std::string about(const std::filesystem::path& file, const std::string& message) {
  return printable(file.native()) + ": " + message;
}

[[noreturn]] inline void fail(ErrorCode code, const std::filesystem::path& file,
                              const std::string& cause) {
  throw Error(code, about(file, cause));
}

/// For a system call that has just failed: "a.npy: cannot open it: No such file or directory".
[[noreturn]] inline void fail_with_errno(const std::filesystem::path& file, const char* action) {
  const std::error_code reason(errno, std::generic_category());
  fail(ErrorCode::io, file, std::string("cannot ") + action + ": " + reason.message());
}

}  // namespace crosscast::formats
