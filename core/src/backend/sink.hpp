#pragma once

#include <string>
#include <string_view>

#include "crosscast/abi.h"

namespace crosscast::detail {

/// Collects the reason that a plugin gives for a failure, and turns the failure into an Error.
class Sink : public xc_sink {
 public:
  Sink() : xc_sink{sizeof(xc_sink), &append} {}

  /// Throws unless `status` is XC_OK. The message reads "<who>: cannot <action>: <reason>".
  void check(xc_status status, std::string_view who, std::string_view action) const {
    if (status != XC_OK) fail(status, who, action);
  }
  [[noreturn]] void fail(xc_status status, std::string_view who, std::string_view action) const;

  const std::string& text() const { return text_; }
  /// What the plugin wrote, or else what the status means.
  std::string reason(xc_status status) const;

 private:
  static void append(xc_sink* sink, const char* message) noexcept;

  std::string text_;
};

}  // namespace crosscast::detail
