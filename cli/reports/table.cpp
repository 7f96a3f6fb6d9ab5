// A report for a terminal.
#include <algorithm>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <utility>
#include <vector>

#include "byte_size.hpp"
#include "crosscast/formats/printable.hpp"
#include "reports/findings.hpp"

namespace crosscast::cli {
namespace {

using detail::TensorReport;
using Kind = Findings::Kind;
using Row = std::vector<std::string>;

Row headings(Kind kind) {
  if (kind == Kind::listing) return {"name", "dtype", "shape", "bytes", "scheme", ""};
  if (kind == Kind::comparison)
    return {"name", "A", "shape", "B", "error", "max difference", "changed", ""};
  return {"name", "dtype", "shape", "becomes", "error", "overflow", "to zero", "changed", ""};
}

std::string brief(double number) {
  std::ostringstream text;
  text << std::setprecision(3) << number;
  return text.str();
}

Row row_of(Kind kind, const TensorReport& tensor) {
  constexpr std::size_t longest_name = 1000;
  const std::string name = formats::printable(tensor.name.substr(0, longest_name)) +
                           (tensor.name.size() > longest_name ? "..." : "");
  const std::string dtype(tensor.dtype);
  const std::string note = tensor.problem.empty() && !tensor.left_because.empty()
                               ? "left: " + tensor.left_because
                               : tensor.problem;
  if (kind == Kind::listing)
    return {name, dtype, to_string(tensor.shape), byte_size(tensor.bytes), tensor.scheme, note};

  Row row{name, tensor.scheme.empty() ? dtype : tensor.scheme, to_string(tensor.shape),
          tensor.other.empty() ? "-" : tensor.other};
  if (const std::optional<detail::Measures>& measures = tensor.measures) {
    row.push_back(brief(measures->error));
    row.push_back(kind == Kind::comparison ? brief(measures->largest_error)
                                           : std::to_string(measures->overflows));
    if (kind == Kind::conversion) row.push_back(std::to_string(measures->became_zero));
    row.push_back(std::to_string(measures->changed));
  }
  row.resize(headings(kind).size() - 1, "-");
  row.push_back(note);
  return row;
}

}  // namespace

void print_table(const Findings& findings, std::ostream& out) {
  // A comparison lists only what is not the same.
  const auto for_each_row = [&](const auto& visit) {
    bool is_first = true;
    for (const TensorReport& tensor : findings.report.tensors) {
      const bool is_same =
          tensor.problem.empty() && tensor.measures && tensor.measures->changed == 0;
      if (findings.kind == Kind::comparison && is_same) continue;
      if (std::exchange(is_first, false)) visit(headings(findings.kind));
      visit(row_of(findings.kind, tensor));
    }
  };
  constexpr std::size_t widest_column = 100;
  std::vector<std::size_t> widths(headings(findings.kind).size());
  for_each_row([&](const Row& row) {
    for (std::size_t k = 0; k < row.size(); ++k)
      widths[k] = std::clamp(row[k].size(), widths[k], widest_column);
  });
  for_each_row([&](const Row& row) {
    std::string line;
    for (std::size_t k = 0; k < row.size(); ++k)
      line.append(row[k]).append(2 + widths[k] - std::min(widths[k], row[k].size()), ' ');
    out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  });

  constexpr std::size_t longest_value = 100;
  for (const auto& [key, value] : findings.report.metadata) {
    if (findings.kind != Kind::listing) break;
    out << "metadata " << formats::in_quotes(key) << ": "
        << formats::in_quotes(value.substr(0, longest_value))
        << (value.size() > longest_value ? "...\n" : "\n");
  }
  out << findings.summary() << '\n';
}

}  // namespace crosscast::cli
