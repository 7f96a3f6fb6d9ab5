// Running other programs, in whatever state the application has left the process.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscast::cpu {

/// A temporary folder that only this user can enter. It goes, with its files, when this does.
class PrivateFolder {
 public:
  PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  std::string path_of(std::string_view name) const { return path_ + "/" + std::string(name); }
  /// Gives the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;
  /// Empty if there is no such file.
  std::string read(std::string_view name) const;

 private:
  std::string path_;
};

struct Outcome {
  /// False as well if the status was lost, as it is where the application ignores SIGCHLD or reaps
  /// every child itself. So check for what the program should have made.
  bool has_failed;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program from $PATH, with no shell, and waits for it. Throws std::system_error if it
/// cannot be started.
/// If `while_waiting` throws, the program is ended.
Outcome run_program(const std::vector<std::string>& command, const PrivateFolder& folder,
                    const std::function<void()>& while_waiting);

}  // namespace crosscast::cpu
