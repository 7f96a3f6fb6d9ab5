#include <sys/resource.h>

#include <algorithm>
#include <exception>
#include <iostream>
#include <new>
#include <optional>
#include <variant>

#include "command_line.hpp"
#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::cli {
namespace {

template <class Arguments>
ExitStatus run(const Settings& settings, const Arguments& arguments) {
  cli::run(Runtime(settings.load_config()), arguments);
  return ExitStatus::done;
}

/// All the shards of a model are open at once, and some have more than the usual limit of 1024.
void allow_many_files() {
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
}

ExitStatus run_program(int argc, const char* const* argv) {
  allow_many_files();
  ExitStatus status = ExitStatus::done;
  if (const std::optional<CommandLine> line = parse_command_line(argc, argv)) {
    status = std::visit([&](const auto& arguments) { return run(line->settings, arguments); },
                        line->command);
  }
  if (!std::cout.flush()) throw Error(ErrorCode::io, "cannot write to standard output");
  return status;
}

const char* message_of(const std::exception& error) {
  return detail::message_for(&detail::Wording::command, error);
}

int complain(ExitStatus status, const char* message) {
  std::cerr << "crosscast: " << message << '\n';
  return static_cast<int>(status);
}

}  // namespace
}  // namespace crosscast::cli

int main(int argc, char** argv) {
  using namespace crosscast::cli;
  try {
    return static_cast<int>(run_program(argc, argv));
  } catch (const crosscast::ConversionError& error) {
    return complain(ExitStatus::refused, message_of(error));
  } catch (const std::bad_alloc&) {
    return complain(ExitStatus::failed, "out of memory");
  } catch (const std::exception& error) {
    return complain(ExitStatus::failed, message_of(error));
  }
}
