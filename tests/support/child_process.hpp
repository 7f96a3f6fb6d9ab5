#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>

#include "support/catch.hpp"

namespace crosscast::testing {

/// Runs `work` in a forked child, and gives the short text that it returns, or "crashed".
template <class Work>
std::string in_child_process(const Work& work) {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    // The child must never get back to Catch2, whether by a signal or by an exception.
    for (const int signal : {SIGSEGV, SIGABRT}) std::signal(signal, [](int) { ::_exit(1); });
    const std::string text = [&]() noexcept { return std::string(work()); }();
    ::_exit(::write(ends[1], text.data(), text.size()) == std::ssize(text) ? 0 : 1);
  }
  ::close(ends[1]);
  int status = 0;
  ::waitpid(child, &status, 0);
  std::array<char, 4096> text{};
  const bool has_answered = ::read(ends[0], text.data(), text.size() - 1) >= 0 && status == 0;
  ::close(ends[0]);
  return has_answered ? text.data() : "crashed";
}

}  // namespace crosscast::testing
