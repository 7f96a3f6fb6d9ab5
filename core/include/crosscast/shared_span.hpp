#pragma once

#include <memory>
#include <span>
#include <utility>

namespace crosscast {

/// A std::span that keeps its memory alive.
template <class T>
class SharedSpan : public std::span<T> {
 public:
  /// The owner is kept for as long as this span or a copy of it is.
  SharedSpan(std::span<T> elements, std::shared_ptr<const void> owner)
      : std::span<T>(elements), owner_(std::move(owner)) {}

 private:
  std::shared_ptr<const void> owner_;
};

}  // namespace crosscast
