#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

namespace crosscast::cli {

/// A fork of this process, which must have one thread. It sends lines of text back.
class Child {
 public:
  using Send = std::function<void(const std::string& line)>;

  /// What the child prints goes to standard error. It dies with its parent.
  explicit Child(const std::function<void(const Send& send)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// For poll.
  int descriptor() const { return pipe_; }

  /// Reads once, and adds the lines that are now whole. Returns false if no more will come.
  bool read(std::vector<std::string>& lines);
  /// Waits for its end. Gives "crashed: Segmentation fault" or the like, or nothing if all is well.
  std::string wait();

 private:
  pid_t process_ = -1;
  int pipe_ = -1;
  std::string unfinished_line_;
};

}  // namespace crosscast::cli
