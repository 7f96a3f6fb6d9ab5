#include "conform/workers.hpp"

#include <poll.h>

#include <algorithm>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "conform/child.hpp"
#include "crosscast/error.hpp"

namespace crosscast::cli {
namespace {

using Clock = std::chrono::steady_clock;
using conformance::CaseResult;
using conformance::Outcome;
using nlohmann::json;

constexpr int most_deaths = 3;

/// A child's side. It sends {"device"} and then an {"outcome", "reason"} for each case, or
/// {"error"}.
void serve(const WorkerOptions& options, const std::deque<std::string>& names,
           const Child::Send& send) {
  const auto send_json = [&send](const json& message) {
    send(message.dump(-1, ' ', false, json::error_handler_t::replace));
  };
  conformance::Options share = options.suite;
  share.only.assign(names.begin(), names.end());
  try {
    const Device device = options.open_device();
    send_json({{"device", device.name() + " (" + device.info().description + ")"}});
    conformance::run(device, share, [&](const CaseResult& result) {
      send_json({{"outcome", result.outcome}, {"reason", result.reason}});
    });
  } catch (const std::exception& error) {
    send_json({{"error", error.what()}});
  }
}

/// Sees a share of the cases through, with a new child for the rest whenever one dies.
class Worker {
 public:
  Worker(const WorkerOptions& options, Findings& findings)
      : options_(options), findings_(findings) {}

  void add(std::string name) { pending_.push_back(std::move(name)); }

  void start() {
    has_device_ = false;
    child_.emplace([this](const Child::Send& send) { serve(options_, pending_, send); });
    last_news_ = Clock::now();
  }

  bool is_done() const { return !child_; }
  int descriptor() const { return child_ ? child_->descriptor() : -1; }

  void advance(bool is_readable) {
    if (!child_) return;
    if (!is_readable) {
      if (Clock::now() - last_news_ < options_.timeout) return;
      return note_death("gave no answer for " + std::to_string(options_.timeout.count()) + " s");
    }
    std::vector<std::string> lines;
    const bool is_open = child_->read(lines);
    const std::string fault = is_open ? "" : child_->wait();
    for (const std::string& line : lines) take(json::parse(line));
    if (is_open) return;
    if (fault.empty() && pending_.empty()) return child_.reset();
    note_death(fault.empty() ? "exited" : fault);
  }

 private:
  void take(const json& message) {
    last_news_ = Clock::now();
    if (message.contains("error")) throw Error(ErrorCode::unavailable, message["error"]);
    if (message.contains("device")) {
      findings_.device = message["device"];
      has_device_ = true;
    } else {
      finish_case(message["outcome"], message["reason"]);
    }
  }

  void finish_case(Outcome outcome, std::string reason) {
    findings_.results.push_back({std::move(pending_.front()), outcome, std::move(reason)});
    pending_.pop_front();
    last_result_ = findings_.results.size() - 1;
  }

  void note_death(const std::string& how) {
    child_.reset();
    if (!has_device_) {
      throw Error(ErrorCode::unavailable, "while it opened the device, the process " + how);
    }
    if (pending_.empty()) {
      CaseResult& last = findings_.results[last_result_];
      if (last.outcome == Outcome::failed) return;
      last = {last.name, Outcome::failed, "after this, its last case, the process " + how};
      return;
    }
    finish_case(Outcome::failed, "the process " + how);
    if (++deaths_ < most_deaths && !pending_.empty()) start();
  }

  const WorkerOptions& options_;
  Findings& findings_;
  std::deque<std::string> pending_;  ///< In the order in which the suite runs them.
  std::optional<Child> child_;
  Clock::time_point last_news_;
  std::size_t last_result_ = 0;
  bool has_device_ = false;
  int deaths_ = 0;
};

}  // namespace

Findings run_in_workers(const WorkerOptions& options,
                        const std::function<void(std::size_t done, std::size_t all)>& on_result) {
  const std::vector<std::string> names = conformance::case_names(options.suite);
  if (names.empty()) {
    throw Error(ErrorCode::invalid_argument, "no case is selected; --list gives their names");
  }
  Findings findings{.selected = names.size()};
  std::deque<Worker> workers;
  std::map<std::string, std::size_t> places;
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (std::ssize(workers) < options.jobs) workers.emplace_back(options, findings);
    workers[k % options.jobs].add(names[k]);
    places[names[k]] = k;
  }
  for (Worker& worker : workers) worker.start();

  while (!std::ranges::all_of(workers, &Worker::is_done)) {
    std::vector<pollfd> pipes;
    pipes.reserve(workers.size());
    for (const Worker& worker : workers)
      pipes.push_back({.fd = worker.descriptor(), .events = POLLIN});
    ::poll(pipes.data(), pipes.size(), /*timeout=*/200);
    for (std::size_t k = 0; k < workers.size(); ++k) workers[k].advance(pipes[k].revents != 0);
    on_result(findings.results.size(), names.size());
  }
  std::ranges::sort(findings.results, {},
                    [&](const CaseResult& result) { return places[result.name]; });
  return findings;
}

}  // namespace crosscast::cli
