#include "reports/findings.hpp"

#include <algorithm>
#include <sstream>
#include <tuple>

#include "byte_size.hpp"

namespace crosscast::cli {

using detail::TensorReport;

bool Findings::all_agree() const {
  return std::ranges::all_of(report.tensors,
                             [this](const TensorReport& tensor) { return agrees(tensor); });
}

void Findings::sort_worst_first() {
  std::ranges::stable_sort(report.tensors, std::greater(), [](const TensorReport& tensor) {
    const std::optional<detail::Measures>& measures = tensor.measures;
    return std::tuple(!tensor.problem.empty(), measures && measures->overflows > 0,
                      measures ? measures->error : 0);
  });
}

std::string Findings::summary() const {
  const auto& tensors = report.tensors;
  const auto count = [&](const auto& holds) { return std::ranges::count_if(tensors, holds); };
  std::int64_t bytes = 0;
  std::int64_t other_bytes = 0;
  double values = 0;
  double worst = 0;
  for (const TensorReport& tensor : tensors) {
    bytes += tensor.bytes;
    other_bytes += tensor.other_bytes;
    values += static_cast<double>(element_count(tensor.shape));
    if (tensor.measures) worst = std::max(worst, tensor.measures->error);
  }

  std::ostringstream text;
  text.precision(3);
  const char* const noun = tensors.size() == 1 ? " tensor" : " tensors";
  if (kind == Kind::comparison) {
    const auto differing = count([this](const TensorReport& tensor) { return !agrees(tensor); });
    text << tensors.size() - differing << " of " << tensors.size() << noun << " agree within "
         << tolerance;
    if (differing > 0)
      text << ", and " << differing << (differing == 1 ? " does" : " do") << " not";
  } else {
    text << tensors.size() << noun << " of " << std::to_string(static_cast<std::int64_t>(values))
         << " values in " << byte_size(bytes);
  }
  if (kind == Kind::conversion) {
    text << " would take " << byte_size(other_bytes) << ". "
         << count([](const TensorReport& tensor) { return !tensor.other.empty(); })
         << " would be converted, and " << count([](const TensorReport& tensor) {
              return !tensor.problem.empty() || (tensor.measures && tensor.measures->overflows > 0);
            })
         << " would fail";
  }
  if (kind != Kind::listing) text << ". The largest error is " << worst;
  return text.str() + '.';
}

}  // namespace crosscast::cli
