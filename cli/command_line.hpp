#pragma once

#include <optional>
#include <string>
#include <variant>

#include "commands.hpp"

namespace crosscast::cli {

struct CommandLine {
  Settings settings;
  std::variant<ConvertArguments, InspectArguments, DiffArguments, DevicesArguments,
               ExplainArguments, ConformArguments>
      command;
};

/// Returns nothing after answering --help or --version. Throws Error for a mistake.
std::optional<CommandLine> parse_command_line(int argc, const char* const* argv);

}  // namespace crosscast::cli
