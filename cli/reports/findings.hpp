// A report, with what all three of its forms need: the table, the JSON and the page.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>

#include "crosscast/formats/detail/reports.hpp"

namespace crosscast::cli {

struct Findings {
  enum class Kind { listing, conversion, comparison };

  Kind kind;
  std::string title;  ///< What was asked.
  detail::Report report;
  double tolerance = 0;  ///< Of a comparison.

  /// In a comparison.
  bool agrees(const detail::TensorReport& tensor) const {
    return tensor.problem.empty() && tensor.measures && tensor.measures->error <= tolerance;
  }
  bool all_agree() const;
  /// Puts the tensors with a problem first, then those that overflow, and then the rest by their
  /// error.
  void sort_worst_first();
  /// A sentence or two.
  std::string summary() const;
};

void print_table(const Findings& findings, std::ostream& out);
/// In ASCII. For a page, it also has what the charts need, and names as a terminal would show them.
void print_json(const Findings& findings, std::ostream& out, bool is_for_page = false);
std::string page_of(const Findings& findings);

}  // namespace crosscast::cli
