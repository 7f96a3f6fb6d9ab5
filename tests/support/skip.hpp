// The one way for a case to say that it cannot run on this machine.
#pragma once

#include <string>

namespace crosscast::testing {

/// Ends the current case, which counts as skipped unless one of its checks has already failed.
///
/// CTest knows only programs, and lists one as skipped if a case in it skipped and none failed. So
/// give a case that may skip a hidden tag, and run the tag with crosscast_add_tagged_test.
[[noreturn]] void skip(const std::string& reason);

}  // namespace crosscast::testing
