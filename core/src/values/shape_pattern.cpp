#include "values/shape_pattern.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "values/names.hpp"

namespace crosscast::detail {
namespace {

constexpr std::string_view ellipsis = "...";

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::optional<std::int64_t> parse_extent(std::string_view text) {
  std::int64_t extent = 0;
  const char* const start = text.data();
  const auto [end, failure] = std::from_chars(start, start + text.size(), extent);
  if (failure != std::errc() || end != start + text.size() || extent < 0) return std::nullopt;
  return extent;
}

}  // namespace

bool is_snake_case(std::string_view text) {
  return !text.empty() && text.find_first_of("0123456789") != 0 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::optional<ShapePattern> ShapePattern::parse(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  ShapePattern pattern;
  for (const auto part : std::views::split(trimmed(text.substr(1, text.size() - 2)), ',')) {
    const std::string_view word = trimmed({part.begin(), part.end()});
    const bool is_first = pattern.axes_.empty() && !pattern.has_leading_axes_;
    if (word == ellipsis && is_first) {
      pattern.has_leading_axes_ = true;
    } else if (is_snake_case(word)) {
      pattern.axes_.push_back({std::string(word)});
    } else if (const auto extent = parse_extent(word)) {
      pattern.axes_.push_back({"", *extent});
    } else {
      return std::nullopt;
    }
  }
  return pattern;
}

bool ShapePattern::match(const Dims& shape, AxisBindings& bindings) const {
  if (has_leading_axes_ ? shape.size() < axes_.size() : shape.size() != axes_.size()) return false;
  const std::size_t leading_count = shape.size() - axes_.size();

  AxisBindings extended = bindings;
  if (has_leading_axes_) {
    Dims leading;
    for (std::size_t k = 0; k < leading_count; ++k) leading.push_back(shape[k]);
    if (bindings.leading.value_or(leading) != leading) return false;
    extended.leading = leading;
  }
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    const Axis& axis = axes_[k];
    const std::int64_t extent = shape[leading_count + k];
    const std::int64_t expected =
        axis.name.empty() ? axis.extent : extended.extents.emplace(axis.name, extent).first->second;
    if (extent != expected) return false;
  }
  bindings = std::move(extended);
  return true;
}

std::string ShapePattern::describe(const AxisBindings& bindings) const {
  std::vector<std::string> words;
  if (has_leading_axes_ && bindings.leading) {
    for (const std::int64_t extent : *bindings.leading) words.push_back(std::to_string(extent));
  } else if (has_leading_axes_) {
    words.emplace_back(ellipsis);
  }
  for (const Axis& axis : axes_) {
    if (const auto bound = bindings.extents.find(axis.name); bound != bindings.extents.end()) {
      words.push_back(std::to_string(bound->second));
    } else {
      words.push_back(axis.name.empty() ? std::to_string(axis.extent) : axis.name);
    }
  }
  return '[' + join(words) + ']';
}

}  // namespace crosscast::detail
