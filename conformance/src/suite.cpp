#include "crosscast/conformance/suite.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "case.hpp"
#include "cases/groups.hpp"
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

/// The simplest cases come first, so that the first failure is the easiest to understand.
Cases select_cases(const Options& options) {
  Cases cases;
  add_known_cases(cases);
  add_value_cases(cases, options.depth);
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
  add_builtin_cases(cases, options.depth);
  if (options.include_huge) add_huge_cases(cases);

  std::erase_if(cases, [&options](const Case& candidate) {
    const bool is_wanted = options.only.empty() || matches_any(options.only, candidate.name);
    return !is_wanted || matches_any(options.skip, candidate.name);
  });
  return cases;
}

CaseResult run_case(const Case& selected, Context context) {
  try {
    selected.run(context);
    return {selected.name, context.was_staged ? Outcome::staged : Outcome::native, {}};
  } catch (const Unsupported& error) {
    return {selected.name, Outcome::unsupported, error.what()};
  } catch (const Error& error) {
    const bool has_route = error.code() != ErrorCode::no_route;
    return {selected.name, has_route ? Outcome::failed : Outcome::unsupported, error.what()};
  } catch (const std::exception& error) {
    return {selected.name, Outcome::failed, error.what()};
  }
}

}  // namespace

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

std::vector<std::string> case_names(const Options& options) {
  std::vector<std::string> names;
  for (Case& selected : select_cases(options)) names.push_back(std::move(selected.name));
  return names;
}

std::vector<CaseResult> run(const Device& device, const Options& options,
                            const std::function<void(const CaseResult&)>& on_result) {
  SampleCache samples(options.depth, options.seed);
  std::vector<CaseResult> results;
  for (const Case& selected : select_cases(options)) {
    const Random random(options.seed, selected.name);
    results.push_back(run_case(selected, {device, options.depth, random, samples}));
    if (on_result) on_result(results.back());
  }
  return results;
}

}  // namespace crosscast::conformance
