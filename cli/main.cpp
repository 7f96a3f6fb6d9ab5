#include <exception>
#include <iostream>
#include <new>
#include <optional>
#include <variant>

#include "command_line.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::cli {
namespace {

enum ExitStatus : int { done = 0, does_not_fit = 1, failed = 2 };

void run_program(int argc, const char* const* argv) {
  if (const std::optional<CommandLine> line = parse_command_line(argc, argv)) {
    const Runtime runtime = line->config ? Runtime::from_config(*line->config) : Runtime();
    std::visit([&](const auto& arguments) { run(runtime, arguments); }, line->command);
  }
  if (!std::cout.flush()) throw Error(ErrorCode::io, "cannot write to standard output");
}

ExitStatus complain(ExitStatus status, const char* message) {
  std::cerr << "crosscast: " << message << '\n';
  return status;
}

}  // namespace
}  // namespace crosscast::cli

int main(int argc, char** argv) {
  using namespace crosscast::cli;
  try {
    run_program(argc, argv);
    return done;
  } catch (const crosscast::ConversionError& error) {
    return complain(does_not_fit, error.what());
  } catch (const std::bad_alloc&) {
    return complain(failed, "out of memory");
  } catch (const std::exception& error) {
    return complain(failed, error.what());
  }
}
