// The program's commands. Each takes its arguments as they were typed, and throws on failure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/formats/convert_file.hpp"
#include "crosscast/runtime.hpp"
#include "offered_plugins.hpp"

namespace crosscast::cli {

enum class ExitStatus {
  done = 0,
  refused = 1,  ///< A value did not fit, two models differ, or a device did not conform.
  failed = 2
};

/// What all commands take.
struct Settings {
  std::optional<std::string> config;

  Config load_config() const {
    return with_offered_plugins(config ? Config::load(*config) : Config::from_environment());
  }
};

/// How the tensors are read, and what is done to them.
struct ConversionArguments {
  std::optional<std::string> dtype;
  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::optional<std::string> input_dtype;
  std::optional<std::string> rounding;
  std::uint64_t seed = 0;
  bool raw = false;
  std::optional<std::string> quantize;
  std::optional<std::string> scales;
  std::optional<std::int64_t> group_size;

  formats::ConvertOptions options(const Runtime& runtime) const;
};

struct ConvertArguments {
  std::string input;
  std::string output;
  ConversionArguments conversion;
  std::string mode = "checked";
  std::optional<std::string> device;
};

struct ReportArguments {
  bool json = false;
  std::optional<std::string> html;
};

struct InspectArguments {
  std::string input;
  ConversionArguments conversion;
  ReportArguments report;
};

struct DiffArguments {
  std::string first;
  std::string second;
  double tolerance = 0;
  ConversionArguments conversion;
  ReportArguments report;
};

struct DevicesArguments {
  bool json = false;
};

struct ExplainArguments {
  std::string from;
  std::string to;
  std::string mode = "checked";
};

struct ConformArguments {
  std::optional<std::string> plugin;
  std::vector<std::string> options;
  std::optional<std::string> device;
  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::string depth = "standard";
  std::uint64_t seed = 0;
  int jobs = 1;
  int timeout = 600;
  bool huge = false;
  bool list = false;
  bool json = false;
};

/// It takes no runtime, since only its child processes may load plugins.
ExitStatus run(const Settings& settings, const ConformArguments& arguments);
ExitStatus run(const Settings& settings, const DiffArguments& arguments);

void run(const Runtime& runtime, const ConvertArguments& arguments);
void run(const Runtime& runtime, const InspectArguments& arguments);
void run(const Runtime& runtime, const DevicesArguments& arguments);
void run(const Runtime& runtime, const ExplainArguments& arguments);

}  // namespace crosscast::cli
