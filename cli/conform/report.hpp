#pragma once

#include <iosfwd>
#include <string>

#include "conform/workers.hpp"

namespace crosscast::cli {

/// Whether any case gave the backend under test something to do.
bool reached_backend(const ConformResults& findings);
/// Whether that is so, every selected case ran, and none failed.
bool conforms(const ConformResults& findings);

// `command` repeats the run; followed by --only and a name, it repeats one case.

/// The first cases that did not pass, a table of outcomes for each group, the first entries that no
/// case reached, the named kernels, and the verdict.
void write_summary(std::ostream& out, const ConformResults& findings, const std::string& command);
void write_json(std::ostream& out, const ConformResults& findings, const std::string& command);

/// As one word for a shell.
std::string shell_word(const std::string& text);

}  // namespace crosscast::cli
