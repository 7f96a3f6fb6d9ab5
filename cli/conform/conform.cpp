#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "commands.hpp"
#include "conform/report.hpp"
#include "conform/workers.hpp"
#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"
#include "crosscast/sdk/detail/text.hpp"
#include "warning.hpp"

namespace crosscast::cli {
namespace {

/// libcrosscast_acme.so is the backend "acme", and a file with another kind of name is "plugin".
BackendConfig backend_for(const ConformArguments& arguments, const std::filesystem::path& file) {
  constexpr std::string_view prefix = "libcrosscast_";
  // The runtime knows a backend by its name in lower case.
  const std::string name = sdk::detail::lower_case(file.filename().native());
  const std::string stem = name.substr(0, name.find('.'));
  BackendConfig backend{.name = stem.starts_with(prefix) ? stem.substr(prefix.size()) : "plugin",
                        .path = std::filesystem::absolute(file),
                        .required = true,
                        .priority = 1};
  for (const std::string& option : arguments.options) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorCode::invalid_argument,
                  "--option " + formats::in_quotes(option) + " must be NAME=VALUE");
    }
    backend.options[option.substr(0, equals)] = option.substr(equals + 1);
  }
  return backend;
}

Device open_device(Config config, const ConformArguments& arguments) {
  if (!arguments.plugin) return Runtime(config).device(arguments.device.value_or(""));

  const BackendConfig backend = backend_for(arguments, *arguments.plugin);
  config.backends = {backend};
  const Runtime runtime(config);
  if (arguments.device) return runtime.device(*arguments.device);
  for (const Device& device : runtime.devices()) {
    if (device.info().backend == backend.name) return device;
  }
  return runtime.cpu();  // A plugin with no device has entries for host memory.
}

conformance::Options suite_options(const ConformArguments& arguments) {
  conformance::Options options{.only = arguments.only,
                               .skip = arguments.skip,
                               .seed = arguments.seed,
                               .include_huge = arguments.huge};
  if (arguments.plugin) options.backend = backend_for(arguments, *arguments.plugin).name;
  if (arguments.depth == "quick") options.depth = conformance::Depth::quick;
  if (arguments.depth == "thorough") options.depth = conformance::Depth::thorough;
  return options;
}

/// The arguments that decide what a case does.
std::string command_for(const Settings& settings, const ConformArguments& arguments) {
  std::string command = "crosscast conform";
  const auto add = [&command](const char* flag, const std::optional<std::string>& value) {
    if (value) command.append(" ").append(flag).append(" ").append(shell_word(*value));
  };
  add("--config", settings.config);
  add("--plugin", arguments.plugin);
  for (const std::string& option : arguments.options) add("--option", option);
  add("--device", arguments.device);
  add("--depth", arguments.depth);
  add("--seed", std::to_string(arguments.seed));
  return arguments.huge ? command + " --huge" : command;
}

WorkerOptions worker_options(const Settings& settings, const ConformArguments& arguments) {
  return {.open_device = [config = settings.load_config(),
                          &arguments] { return open_device(config, arguments); },
          .suite = suite_options(arguments),
          .jobs = arguments.jobs,
          .timeout = std::chrono::seconds(arguments.timeout)};
}

/// Without a device that opens, these are the cases that every device gets.
std::vector<std::string> names_to_list(const Settings& settings,
                                       const ConformArguments& arguments) {
  if (arguments.plugin || arguments.device) {
    try {
      return survey(worker_options(settings, arguments)).selected;
    } catch (const Error& error) {
      std::cerr << "crosscast: the list lacks the groups entry and dtype: " << error.what() << '\n';
    }
  }
  return conformance::case_names(suite_options(arguments));
}

/// What to do about a run that gave the backend nothing to do.
std::string advice_for_idle_run(const Survey& survey) {
  const auto is_selected = [&survey](const std::string& entry) {
    return std::ranges::find(survey.selected, entry) != survey.selected.end();
  };
  if (std::ranges::any_of(survey.entries, is_selected))
    return "the report says why each entry was not reached";
  if (!survey.entries.empty()) return "select more, such as --only entry";
  if (survey.kernels.empty()) return "it has registered no copy entry";
  return "it has no copy entry, and the suite cannot check named kernels, so give them tests of "
         "your own";
}

}  // namespace

ExitStatus run(const Settings& settings, const ConformArguments& arguments) {
  if (arguments.list) {
    for (const std::string& name : names_to_list(settings, arguments)) std::cout << name << '\n';
    return ExitStatus::done;
  }
  if (!arguments.plugin && !arguments.device) {
    throw Error(ErrorCode::invalid_argument, "say what to test: --plugin FILE or --device DEV");
  }

  const bool shows_progress = ::isatty(STDERR_FILENO) != 0;
  const ConformResults findings = run_in_workers(
      worker_options(settings, arguments), [shows_progress](std::size_t done, std::size_t all) {
        if (shows_progress) std::cerr << '\r' << done << " of " << all << " cases";
      });
  if (shows_progress) std::cerr << "\r\033[K";
  for (const std::string& pattern : findings.survey.idle_patterns)
    warn("no case matches " + formats::in_quotes(pattern) + "; --list names them");
  (arguments.json ? write_json : write_summary)(std::cout, findings,
                                                command_for(settings, arguments));

  const bool has_failure = std::ranges::count(findings.results, conformance::Outcome::failed,
                                              &conformance::CaseResult::outcome) != 0;
  if (!has_failure && !reached_backend(findings)) {
    throw Error(ErrorCode::invalid_argument,
                "nothing of the backend " + findings.survey.backend +
                    " was tested: each selected case was unsupported, or ran on another backend; " +
                    advice_for_idle_run(findings.survey));
  }
  return conforms(findings) ? ExitStatus::done : ExitStatus::refused;
}

}  // namespace crosscast::cli
