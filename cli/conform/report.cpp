#include "conform/report.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <map>
#include <ostream>

#include "json/json.hpp"

namespace crosscast::cli {
namespace {

using conformance::CaseResult;
using conformance::Outcome;

constexpr std::array outcomes{Outcome::native, Outcome::staged, Outcome::unsupported,
                              Outcome::failed};
constexpr std::size_t most_shown = 10;

std::string group_of(const CaseResult& result) {
  return result.name.substr(0, result.name.find('/'));
}

std::string repeating(const std::string& command, const CaseResult& result) {
  return command + " --only " + shell_word(result.name);
}

void write_cases(std::ostream& out, const ConformResults& findings, Outcome outcome,
                 const std::string& command) {
  std::size_t count = 0;
  for (const CaseResult& result : findings.results) {
    if (result.outcome != outcome || ++count > most_shown) continue;
    out << to_string(outcome) << ": " << result.name << "\n  " << result.reason
        << "\n  to repeat it: " << repeating(command, result) << "\n\n";
  }
  if (count > most_shown)
    out << count - most_shown << " more " << to_string(outcome) << "; --json gives all\n\n";
}

constexpr std::string_view not_selected = "its case was not selected";

struct UnreachedEntry {
  std::string name;
  std::string reason;
};

/// Those that were selected come first, since their reasons are news.
std::vector<UnreachedEntry> unreached_entries(const ConformResults& findings) {
  std::map<std::string, const CaseResult*> selected;
  for (const std::string& name : findings.survey.selected) selected[name] = nullptr;
  for (const CaseResult& result : findings.results) selected[result.name] = &result;

  std::vector<UnreachedEntry> entries;
  std::vector<UnreachedEntry> left_out;
  for (const std::string& name : findings.survey.entries) {
    const auto found = selected.find(name);
    if (found == selected.end()) {
      left_out.push_back({name, std::string(not_selected)});
    } else if (found->second == nullptr) {
      entries.push_back({name, "its case was not run, after repeated crashes"});
    } else if (found->second->outcome == Outcome::unsupported) {
      entries.push_back({name, found->second->reason});
    }
  }
  entries.insert(entries.end(), left_out.begin(), left_out.end());
  return entries;
}

void write_entries(std::ostream& out, const ConformResults& findings) {
  const std::size_t registered = findings.survey.entries.size();
  if (registered == 0) return;
  const std::vector<UnreachedEntry> unreached = unreached_entries(findings);
  out << "\nReached " << registered - unreached.size() << " of the " << registered
      << " entries that " << findings.survey.backend << " registered."
      << (unreached.empty() ? "\n" : " Not reached:\n");
  const auto left_out = std::ranges::count(unreached, not_selected, &UnreachedEntry::reason);
  const std::size_t others = unreached.size() - left_out;
  for (std::size_t k = 0; k < std::min(others, most_shown); ++k) {
    out << "  " << unreached[k].name << ": " << unreached[k].reason << '\n';
  }
  if (others > most_shown) out << "  " << others - most_shown << " more; --json gives all\n";
  if (left_out > 0) out << "  " << left_out << " whose cases were not selected\n";
}

/// Those for which every case that ran was unsupported.
std::vector<std::string> untested_dtypes(const ConformResults& findings) {
  constexpr std::string_view group = "dtype/";
  std::map<std::string, bool> is_tested;
  for (const CaseResult& result : findings.results) {
    if (!result.name.starts_with(group)) continue;
    const std::string dtype =
        result.name.substr(group.size(), result.name.rfind('/') - group.size());
    is_tested[dtype] |= result.outcome != Outcome::unsupported;
  }
  std::vector<std::string> dtypes;
  for (const auto& [dtype, tested] : is_tested) {
    if (!tested) dtypes.push_back(dtype);
  }
  return dtypes;
}

void write_list(std::ostream& out, std::string_view heading,
                const std::vector<std::string>& names) {
  if (!names.empty()) out << '\n' << heading << '\n';
  for (const std::string& name : names) out << "  " << name << '\n';
}

template <class Cell>
void write_row(std::ostream& out, const std::string& title, const Cell& cell) {
  out << std::left << std::setw(12) << title << std::right;
  for (const Outcome outcome : outcomes) out << std::setw(13) << cell(outcome);
  out << '\n';
}

}  // namespace

bool reached_backend(const ConformResults& findings) {
  return std::ranges::any_of(findings.results, &CaseResult::reached_backend);
}

bool conforms(const ConformResults& findings) {
  return reached_backend(findings) && findings.results.size() == findings.survey.selected.size() &&
         std::ranges::count(findings.results, Outcome::failed, &CaseResult::outcome) == 0;
}

void write_summary(std::ostream& out, const ConformResults& findings, const std::string& command) {
  const std::vector<CaseResult>& results = findings.results;
  write_cases(out, findings, Outcome::failed, command);
  write_cases(out, findings, Outcome::unsupported, command);

  write_row(out, "", [](Outcome outcome) { return to_string(outcome); });
  std::vector<std::string> groups;
  for (const CaseResult& first : results) {
    if (std::ranges::count(groups, group_of(first)) != 0) continue;
    write_row(out, groups.emplace_back(group_of(first)), [&](Outcome outcome) {
      return std::ranges::count_if(results, [&](const CaseResult& result) {
        return result.outcome == outcome && group_of(result) == groups.back();
      });
    });
  }
  write_row(out, "all", [&](Outcome outcome) {
    return std::ranges::count(results, outcome, &CaseResult::outcome);
  });

  write_entries(out, findings);
  write_list(out,
             "These dtypes were not tested, since they lack entries to and from their carriers:",
             untested_dtypes(findings));
  write_list(out,
             "These named kernels were not tested, since the suite cannot know what they compute:",
             findings.survey.kernels);

  const std::size_t selected = findings.survey.selected.size();
  if (results.size() < selected) {
    out << "\nAfter repeated crashes, " << selected - results.size() << " cases were not run.";
  }
  out << '\n'
      << findings.survey.device << " passed " << std::ranges::count_if(results, &CaseResult::passed)
      << " of " << selected << " cases.\n";
}

void write_json(std::ostream& out, const ConformResults& findings, const std::string& command) {
  using Json = json::Ordered;
  Json report{{"device", findings.survey.device}, {"conforms", conforms(findings)}};
  for (const Outcome outcome : outcomes) {
    report["counts"][std::string(to_string(outcome))] =
        std::ranges::count(findings.results, outcome, &CaseResult::outcome);
  }
  report["counts"]["not_run"] = findings.survey.selected.size() - findings.results.size();
  report["entries"] = {{"registered", findings.survey.entries.size()},
                       {"unreached", Json::array()}};
  for (const auto& [name, reason] : unreached_entries(findings)) {
    report["entries"]["unreached"].push_back({{"name", name}, {"reason", reason}});
  }
  report["untested_dtypes"] = untested_dtypes(findings);
  report["untested_kernels"] = findings.survey.kernels;
  for (const CaseResult& result : findings.results) {
    Json entry{{"name", result.name}, {"outcome", to_string(result.outcome)}};
    if (!result.passed())
      entry.update({{"reason", result.reason}, {"repeat", repeating(command, result)}});
    report["cases"].push_back(std::move(entry));
  }
  out << report.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./:=+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace crosscast::cli
