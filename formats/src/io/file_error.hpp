#pragma once

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"

namespace crosscast::formats {

using detail::some_names;
using detail::Wording;

/// An option of the conversion, by its name in ConvertOptions: --input-dtype, or input_dtype=.
inline Wording option(const std::string& name) {
  std::string flag = "--" + name;
  std::ranges::replace(flag, '_', '-');
  return {flag, name + "="};
}

/// With a value: --mode saturate, or mode="saturate".
inline Wording option(const std::string& name, std::string_view value) {
  const std::string word(value);
  return option(name) + Wording(" " + word, '"' + word + '"');
}

/// With a pattern, which is the user's text and so is quoted for everyone.
inline Wording pattern_option(const std::string& name, const std::string& pattern) {
  return option(name) + Wording(" ", "") + in_quotes(pattern);
}

/// Every message about a file starts with its name.
inline std::string about(const std::filesystem::path& file, const std::string& message) {
  return printable(file.native()) + ": " + message;
}

[[noreturn]] inline void fail(ErrorCode code, const std::filesystem::path& file,
                              const Wording& cause) {
  throw detail::Worded<>(code, about(file, "") + cause);
}

/// For a system call that has just failed: "a.npy: cannot open it: No such file or directory".
[[noreturn]] inline void fail_with_errno(const std::filesystem::path& file, const char* action) {
  const std::error_code reason(errno, std::generic_category());
  fail(ErrorCode::io, file, std::string("cannot ") + action + ": " + reason.message());
}

}  // namespace crosscast::formats
