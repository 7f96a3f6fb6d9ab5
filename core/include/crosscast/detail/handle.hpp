#pragma once

#include <memory>
#include <utility>

namespace crosscast::detail {

/// A shared pointer that is never null: moving it copies, so a moved-from handle stays usable.
template <class State>
class Handle {
 public:
  explicit Handle(std::shared_ptr<State> state) : state_(std::move(state)) {}
  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = default;
  ~Handle() = default;

  State& operator*() const { return *state_; }
  State* operator->() const { return state_.get(); }
  const std::shared_ptr<State>& shared() const { return state_; }

  friend bool operator==(const Handle&, const Handle&) = default;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace crosscast::detail
