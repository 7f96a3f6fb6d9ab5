#include "functions/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include "crosscast/sdk/detail/directory.hpp"

namespace crosscast::cpu {
namespace {

void check(int error, const std::string& what) {
  if (error != 0) throw std::system_error(error, std::generic_category(), what);
}

/// One of posix_spawn's two kinds of settings.
template <class Settings, int (*Initialize)(Settings*), int (*Destroy)(Settings*)>
class SpawnSettings {
 public:
  SpawnSettings() { check(Initialize(&settings_), "posix_spawn"); }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() { Destroy(&settings_); }

  Settings* get() { return &settings_; }

 private:
  Settings settings_;
};

pid_t spawn(std::vector<std::string> command, const std::string& output) {
  SpawnSettings<posix_spawn_file_actions_t, ::posix_spawn_file_actions_init,
                ::posix_spawn_file_actions_destroy>
      files;
  check(::posix_spawn_file_actions_addopen(files.get(), STDIN_FILENO, "/dev/null", O_RDONLY, 0),
        "/dev/null");
  check(::posix_spawn_file_actions_addopen(files.get(), STDOUT_FILENO, output.c_str(),
                                           O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR),
        output);
  check(::posix_spawn_file_actions_adddup2(files.get(), STDOUT_FILENO, STDERR_FILENO), output);

  // A compiler that inherited an ignored SIGCHLD could not wait for its own children.
  SpawnSettings<posix_spawnattr_t, ::posix_spawnattr_init, ::posix_spawnattr_destroy> attributes;
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(attributes.get(), &signals);
  ::sigaddset(&signals, SIGCHLD);
  ::posix_spawnattr_setsigdefault(attributes.get(), &signals);
  ::posix_spawnattr_setflags(attributes.get(), POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  check(::posix_spawnp(&child, words[0], files.get(), attributes.get(), words.data(), environ),
        '"' + command[0] + '"');
  return child;
}

}  // namespace

PrivateFolder::PrivateFolder() {
  const char* parent = std::getenv("TMPDIR");
  path_ = parent != nullptr && parent[0] == '/' ? parent : "/tmp";
  path_ += "/crosscast-XXXXXX";
  if (::mkdtemp(path_.data()) == nullptr) {
    const int error = errno;
    check(error, "cannot make the temporary folder " + path_);
  }
}

PrivateFolder::~PrivateFolder() { sdk::detail::remove_tree(path_.c_str()); }

std::string PrivateFolder::write(std::string_view name, std::string_view bytes) const {
  std::string path = path_of(name);
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write the temporary file " + path);
  }
  return path;
}

std::string PrivateFolder::read(std::string_view name) const {
  std::ostringstream contents;
  contents << std::ifstream(path_of(name), std::ios::binary).rdbuf();
  return contents.str();
}

Outcome run_program(const std::vector<std::string>& command, const PrivateFolder& folder,
                    const std::function<void()>& while_waiting) {
  // A file and not a pipe, whose end a child that another thread forks meanwhile could hold open.
  constexpr std::string_view output = "output.txt";
  const pid_t child = spawn(command, folder.path_of(output));
  int status = 0;
  // This fails with ECHILD if the status is lost, but not before the child has ended.
  const auto is_running = [&] { return ::waitpid(child, &status, WNOHANG) == 0; };
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  try {
    for (; is_running(); pause()) while_waiting();
  } catch (...) {
    ::kill(child, SIGTERM);
    while (is_running()) pause();
    throw;
  }
  return {.has_failed = status != 0, .output = folder.read(output)};
}

}  // namespace crosscast::cpu
