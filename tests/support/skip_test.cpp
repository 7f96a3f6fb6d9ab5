// How a program reports a case that skips. Each visible case runs this program on hidden ones.
#include "support/skip.hpp"

#include <sys/wait.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include "support/catch.hpp"

using crosscast::testing::skip;

namespace {

constexpr int skipped_status = 77;

struct Report {
  int status = 0;
  std::string output;
};

Report run_cases(const std::string& tags) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const std::string command = "'" + program + "' '" + tags + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): the command is this program.
  std::FILE* const pipe = ::popen(command.c_str(), "r");
  REQUIRE(pipe != nullptr);
  Report report;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) {
    report.output += static_cast<char>(letter);
  }
  const int status = ::pclose(pipe);
  report.status = WEXITSTATUS(status);
  return report;
}

}  // namespace

TEST_CASE("one that passes", "[.][passes]") { SUCCEED(); }

TEST_CASE("one that skips", "[.][skips]") { skip("the moon is down"); }

TEST_CASE("one that fails and then skips", "[.][fails-and-skips]") {
  FAIL_CHECK();
  skip("the moon is down");
}

TEST_CASE("one that fails many times", "[.][fails-often]") {
  for (int count = 0; count < skipped_status; ++count) FAIL_CHECK();
}

TEST_CASE("a skip has a status of its own, and gives its reason") {
  CHECK(run_cases("[passes]").status == 0);
  const Report report = run_cases("[skips]");
  CHECK(report.status == skipped_status);
  CHECK_THAT(report.output, contains("Skipped: one that skips: the moon is down"));
  CHECK_THAT(report.output, contains("1 skipped") && !contains("passed"));
}

TEST_CASE("only the cases that ran count as passed") {
  const Report report = run_cases("[passes],[skips]");
  CHECK(report.status == skipped_status);
  // Catch2 2 and 3 word their totals differently.
  CHECK_THAT(report.output, contains("in 1 test case)") || contains("2 | 1 passed | 1 skipped"));
}

TEST_CASE("a failure is never taken for a skip") {
  const std::string tags =
      GENERATE("[fails-and-skips]", "[fails-often]", "[skips],[fails-and-skips]");
  CAPTURE(tags);
  const Report report = run_cases(tags);
  CHECK(report.status == 1);
  CHECK_THAT(report.output, contains("1 failed"));
}
