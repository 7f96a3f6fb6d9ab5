// Runs a program's cases, and keeps those that skipped out of the count of those that passed.
#define CATCH_CONFIG_RUNNER
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <set>
#include <string>

#include "support/catch.hpp"
#include "support/skip.hpp"

#ifdef SKIP  // Catch2 3.3 and later.
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

namespace {

std::set<std::string>& skipped_cases() {
  static std::set<std::string> names;
  return names;
}

/// scripts/list_skips.py collects the lines that start so.
void record_skip(const std::string& reason) {
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  skipped_cases().insert(name);
  std::cout << "Skipped: " << name << ": " << reason << '\n';
}

}  // namespace

#ifdef SKIP

void crosscast::testing::skip(const std::string& reason) {
  record_skip(reason);
  SKIP(reason);
  std::abort();  // SKIP throws, but is not declared so.
}

namespace {

void prepare(Catch::ConfigData& config) {
  // Otherwise a run in which every case skipped has a status that four failures may have too.
  config.allowZeroTests = true;
}

}  // namespace

#else

void crosscast::testing::skip(const std::string& reason) {
  record_skip(reason);
  throw Catch::TestFailureException();  // It only ends the case. A failure is counted before it.
}

namespace {

/// Catch2 2 takes any case that did not fail for one that passed.
class SkipAwareReporter : public Catch::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    if (skipped_cases().contains(stats.testInfo.name)) skipped_ += stats.totals.testCases.passed;
    ConsoleReporter::testCaseEnded(stats);
  }

  void testRunEnded(const Catch::TestRunStats& stats) override {
    Catch::TestRunStats corrected = stats;
    corrected.totals.testCases.passed -= skipped_;
    ConsoleReporter::testRunEnded(corrected);
    if (skipped_ > 0) stream << "test cases: " << skipped_ << " skipped\n";
  }

 private:
  std::size_t skipped_ = 0;
};

CATCH_REGISTER_REPORTER("skip-aware", SkipAwareReporter)

void prepare(Catch::ConfigData& config) { config.reporterName = "skip-aware"; }

}  // namespace

#endif

int main(int argc, char** argv) {
  Catch::Session session;
  prepare(session.configData());
  // Catch2's own status is the number of failures, which could equal the one that means a skip.
  if (session.run(argc, argv) != 0) return EXIT_FAILURE;
  return skipped_cases().empty() ? EXIT_SUCCESS : CROSSCAST_SKIPPED_STATUS;
}
