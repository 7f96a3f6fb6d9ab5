#include "files/tensor.hpp"

#include <algorithm>

namespace crosscast::formats {

void require_distinct_names(const Source& file, std::span<const InputTensor> tensors) {
  std::vector<std::string_view> names;
  names.reserve(tensors.size());
  for (const InputTensor& tensor : tensors) names.emplace_back(tensor.name);
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    file.reject("has two tensors named " + in_quotes(*twice));
  }
}

void require_few_tensors(const Source& file, std::uint64_t count) {
  if (count > most_tensors)
    file.reject("has more than the limit of " + std::to_string(most_tensors) + " tensors");
}

}  // namespace crosscast::formats
