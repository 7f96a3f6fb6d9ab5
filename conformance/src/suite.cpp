#include "crosscast/conformance/suite.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "case.hpp"
#include "cases/groups.hpp"
#include "crosscast/abi_expressions.h"
#include "crosscast/error.hpp"

namespace crosscast::conformance {
namespace {

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::any_of(patterns.begin(), patterns.end(), [&name](const std::string& pattern) {
    // A list of whole names can be as long as the suite.
    if (pattern.find_first_of("*?[\\") == std::string::npos) {
      return name.starts_with(pattern) &&
             (name.size() == pattern.size() || name[pattern.size()] == '/');
    }
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
           ::fnmatch((pattern + "/*").c_str(), name.c_str(), 0) == 0;
  });
}

/// Whether the backend has a part in any work on the device. It has none if the device's memory is
/// the host's, unless it computes there or has an entry on the way.
bool serves_every_case(const Device& device, const std::string& backend) {
  if (device.info().backend != backend) return false;
  const detail::Registrations registrations(device.runtime(), backend);
  return device.info().containers.front() != "host" ||
         registrations.extension(XC_EXTENSION_EXPRESSIONS) != nullptr;
}

/// The simplest cases come first, so that the first failure is the easiest to understand.
Cases select_cases(const std::optional<Device>& device, const Options& options) {
  Cases cases;
  add_known_cases(cases);
  add_value_cases(cases, options.depth);
  if (device) {
    const detail::Registrations registrations(device->runtime(),
                                              backend_under_test(*device, options));
    add_dtype_cases(cases, registrations);
    add_entry_cases(cases, registrations);
  }
  add_environment_cases(cases, options.depth);
  add_layout_cases(cases, options.depth);
  add_fill_cases(cases);
  add_large_cases(cases);
  add_stream_cases(cases);
  add_expression_cases(cases);
  add_function_cases(cases);
  add_reduction_cases(cases, options.depth);
  add_scan_cases(cases, options.depth);
  add_sort_cases(cases, options.depth);
  add_axis_reduction_cases(cases, options.depth);
  add_line_cases(cases, options.depth);
  add_by_key_cases(cases, options.depth);
  add_indexing_cases(cases, options.depth);
  add_counting_cases(cases, options.depth);
  add_sequence_cases(cases, options.depth);
  add_quantization_cases(cases, options.depth);
  add_builtin_cases(cases, options.depth);
  if (options.include_huge) add_huge_cases(cases);

  std::erase_if(cases, [&options](const Case& candidate) {
    const bool is_wanted = options.only.empty() || matches_any(options.only, candidate.name);
    return !is_wanted || matches_any(options.skip, candidate.name);
  });
  return cases;
}

std::vector<std::string> names_of(Cases cases) {
  std::vector<std::string> names;
  for (Case& selected : cases) names.push_back(std::move(selected.name));
  return names;
}

CaseResult run_case(const Case& selected, Context context) {
  const auto result = [&](Outcome outcome, std::string reason) {
    return CaseResult{selected.name, outcome, std::move(reason),
                      context.reached_backend && outcome != Outcome::unsupported};
  };
  try {
    selected.run(context);
    return result(context.was_staged ? Outcome::staged : Outcome::native, {});
  } catch (const Unsupported& error) {
    return result(Outcome::unsupported, error.what());
  } catch (const Error& error) {
    const bool has_route = error.code() != ErrorCode::no_route;
    return result(has_route ? Outcome::failed : Outcome::unsupported, error.what());
  } catch (const std::exception& error) {
    return result(Outcome::failed, error.what());
  }
}

}  // namespace

std::string backend_under_test(const Device& device, const Options& options) {
  return options.backend.empty() ? device.info().backend : options.backend;
}

std::string_view to_string(Outcome outcome) {
  switch (outcome) {
    case Outcome::native:
      return "native";
    case Outcome::staged:
      return "staged";
    case Outcome::unsupported:
      return "unsupported";
    case Outcome::failed:
      break;
  }
  return "failed";
}

std::vector<std::string> case_names(const Device& device, const Options& options) {
  return names_of(select_cases(device, options));
}

std::vector<std::string> case_names(const Options& options) {
  return names_of(select_cases(std::nullopt, options));
}

std::vector<CaseResult> run(const Device& device, const Options& options,
                            const std::function<void(const CaseResult&)>& on_result) {
  SampleCache samples(options.depth, options.seed);
  std::vector<CaseResult> results;
  const std::string backend = backend_under_test(device, options);
  const bool is_reached = serves_every_case(device, backend);
  for (const Case& selected : select_cases(device, options)) {
    const Random random(options.seed, selected.name);
    results.push_back(
        run_case(selected, {device, options.depth, random, samples, backend, is_reached}));
    if (on_result) on_result(results.back());
  }
  return results;
}

}  // namespace crosscast::conformance
