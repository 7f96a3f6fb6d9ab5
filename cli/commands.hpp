// The program's commands. Each takes its arguments as they were typed, and throws on failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crosscast/runtime.hpp"

namespace crosscast::cli {

struct ConvertArguments {
  std::string input;
  std::string output;
  std::optional<std::string> dtype;
  std::string mode = "checked";
  std::optional<std::string> device;
  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::optional<std::string> input_dtype;
};

struct DevicesArguments {
  bool json = false;
};

struct ExplainArguments {
  std::string from;
  std::string to;
  std::string mode = "checked";
};

void run(const Runtime& runtime, const ConvertArguments& arguments);
void run(const Runtime& runtime, const DevicesArguments& arguments);
void run(const Runtime& runtime, const ExplainArguments& arguments);

}  // namespace crosscast::cli
