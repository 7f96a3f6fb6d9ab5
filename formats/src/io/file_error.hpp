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

inline std::string flag_for(const std::string& option_name) {
  std::string flag = "--" + option_name;
  std::ranges::replace(flag, '_', '-');
  return flag;
}

/// An option of the conversion, by its name in ConvertOptions: the option input_dtype,
/// input_dtype=, or --input-dtype.
inline Wording option(const std::string& name) {
  return {"the option " + name, name + "=", flag_for(name)};
}

/// What comes before an option's value.
inline Wording option_set_to(const std::string& name) {
  return {name + " = ", name + "=", flag_for(name) + ' '};
}

/// With a word for its value: mode = saturate, mode="saturate", or --mode saturate.
inline Wording option(const std::string& name, std::string_view value) {
  const std::string word(value);
  return option_set_to(name) + Wording(word, '"' + word + '"');
}

/// With a pattern, which is the user's text and so is quoted for everyone.
inline Wording pattern_option(const std::string& name, const std::string& pattern) {
  return option_set_to(name) + in_quotes(pattern);
}

inline Wording raw_option() { return {"the option raw", "raw=True", "--raw"}; }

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
