#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

namespace fake_cuda {

struct Context;

/// Puts off its work until somebody waits for it, so that a missing wait always shows.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  /// It shares ownership of the memory and code that it uses, which is how they know to be in use.
  using Work = std::function<void()>;

  /// What a stream held at some moment. An empty one stands for no work.
  struct Point {
    std::shared_ptr<Stream> stream;
    std::uint64_t end = 0;

    bool is_reached() const { return !stream || stream->started_ >= end; }
    void reach() const {
      while (!is_reached()) stream->step();
    }
  };

  Stream(Context& owner, bool blocks) : context(&owner), is_blocking(blocks) {}

  void push(Work work) { queue_.push_back(std::move(work)); }
  void order_after(const Point& point) {
    if (!point.is_reached()) push([point] { point.reach(); });
  }
  Point end() { return {shared_from_this(), started_ + queue_.size()}; }
  std::size_t size() const { return queue_.size(); }

  /// Runs the oldest work.
  void step() {
    const Work work = std::move(queue_.front());
    queue_.pop_front();
    ++started_;
    work();
  }

  void drop_work() {
    started_ += queue_.size();
    queue_.clear();
  }

  Context* const context;
  const bool is_blocking;             ///< Whether it takes turns with the legacy default stream.
  std::uint64_t last_submission = 0;  ///< The number of its latest work, among all the machine's.

 private:
  std::deque<Work> queue_;
  std::uint64_t started_ = 0;
};

}  // namespace fake_cuda
