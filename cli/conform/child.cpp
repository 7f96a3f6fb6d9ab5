#include "conform/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

namespace crosscast::cli {
namespace {

[[noreturn]] void become_child(int pipe,
                               const std::function<void(const Child::Send&)>& body) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  body([pipe](const std::string& line) {
    if (::dprintf(pipe, "%s\n", line.c_str()) < 0) ::_exit(EXIT_FAILURE);
  });
  // A full exit, since a plugin's destructors and a sanitizer's reports are part of the verdict.
  std::exit(EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

Child::Child(const std::function<void(const Send& send)>& body) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  process_ = ::fork();
  const int error = errno;
  if (process_ == 0) become_child(ends[1], body);
  ::close(ends[1]);
  pipe_ = ends[0];
  if (process_ < 0) {
    ::close(pipe_);
    throw std::system_error(error, std::generic_category(), "cannot start a process");
  }
}

Child::~Child() {
  ::close(pipe_);
  if (process_ < 0) return;
  ::kill(process_, SIGKILL);
  ::waitpid(process_, nullptr, 0);
}

bool Child::read(std::vector<std::string>& lines) {
  std::array<char, 1 << 16> bytes;
  const ssize_t count = ::read(pipe_, bytes.data(), bytes.size());
  for (ssize_t k = 0; k < count; ++k) {
    if (bytes[k] == '\n') {
      lines.push_back(std::exchange(unfinished_line_, {}));
    } else {
      unfinished_line_ += bytes[k];
    }
  }
  return count > 0 || (count < 0 && errno == EINTR);
}

std::string Child::wait() {
  int status = 0;
  ::waitpid(std::exchange(process_, -1), &status, 0);
  if (WIFSIGNALED(status)) {
    return std::string("crashed: ") +
           ::strsignal(WTERMSIG(status));  // NOLINT(concurrency-mt-unsafe)
  }
  return status == 0 ? "" : "exited with status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace crosscast::cli
