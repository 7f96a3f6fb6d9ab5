#include "conform/workers.hpp"

#include <poll.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>

#include "conform/child.hpp"
#include "crosscast/detail/registrations.hpp"
#include "crosscast/error.hpp"
#include "json/json.hpp"

namespace crosscast::cli {
namespace {

using Clock = std::chrono::steady_clock;
using conformance::CaseResult;
using conformance::Outcome;
using Json = json::Sorted;

constexpr int most_deaths = 3;
constexpr int poll_milliseconds = 200;

using SendJson = std::function<void(const Json&)>;

/// The body of a child that opens the device and works with it. It sends {"error"} if either fails.
template <class Work>
auto with_device(const WorkerOptions& options, Work work) {
  return [&options, work = std::move(work)](const Child::Send& send) {
    const SendJson send_json = [&send](const Json& message) {
      send(message.dump(-1, ' ', false, Json::error_handler_t::replace));
    };
    try {
      work(options.open_device(), send_json);
    } catch (const std::exception& error) {
      send_json({{"error", error.what()}});
    }
  };
}

Json parse_message(const std::string& line) {
  Json message = Json::parse(line);
  if (message.contains("error")) throw Error(ErrorCode::unavailable, message["error"]);
  return message;
}

std::string silence(const WorkerOptions& options) {
  return "gave no answer for " + std::to_string(options.timeout.count()) + " s";
}

[[noreturn]] void throw_failure_to_open(const std::string& how) {
  throw Error(ErrorCode::unavailable, "while it opened the device, the process " + how);
}

/// Sees a share of the cases through, with a new child for the rest whenever one dies.
class Worker {
 public:
  Worker(const WorkerOptions& options, ConformResults& findings)
      : options_(options), findings_(findings) {}

  void add(std::string name) { pending_.push_back(std::move(name)); }

  void start() {
    has_device_ = false;
    child_.emplace(with_device(options_, std::bind_front(&Worker::serve, this)));
    last_news_ = Clock::now();
  }

  bool is_done() const { return !child_; }
  int descriptor() const { return child_ ? child_->descriptor() : -1; }

  void advance(bool is_readable) {
    if (!child_) return;
    if (!is_readable) {
      if (Clock::now() - last_news_ < options_.timeout) return;
      return note_death(silence(options_));
    }
    std::vector<std::string> lines;
    const bool is_open = child_->read(lines);
    const std::string fault = is_open ? "" : child_->wait();
    for (const std::string& line : lines) take(parse_message(line));
    if (is_open) return;
    if (fault.empty() && pending_.empty()) return child_.reset();
    note_death(fault.empty() ? "exited" : fault);
  }

 private:
  /// The child's side. It sends {"opened"}, and then a message for each case.
  void serve(const Device& device, const SendJson& send) const {
    conformance::Options share = options_.suite;
    share.only.assign(pending_.begin(), pending_.end());
    send({{"opened", true}});
    conformance::run(device, share, [&send](const CaseResult& result) {
      send({{"name", result.name},
            {"outcome", result.outcome},
            {"reason", result.reason},
            {"reached_backend", result.reached_backend}});
    });
  }

  void take(const Json& message) {
    last_news_ = Clock::now();
    if (message.contains("opened")) {
      has_device_ = true;
    } else if (message["name"] == pending_.front()) {
      finish_case(message["outcome"], message["reason"], message["reached_backend"]);
    } else {
      throw Error(ErrorCode::unavailable,
                  "the case " + pending_.front() +
                      " has vanished: the plugin must register the same in every process");
    }
  }

  void finish_case(Outcome outcome, std::string reason, bool reached_backend) {
    findings_.results.push_back(
        {std::move(pending_.front()), outcome, std::move(reason), reached_backend});
    pending_.pop_front();
    last_result_ = findings_.results.size() - 1;
  }

  void note_death(const std::string& how) {
    child_.reset();
    if (!has_device_) throw_failure_to_open(how);
    if (pending_.empty()) {
      CaseResult& last = findings_.results[last_result_];
      if (last.outcome == Outcome::failed) return;
      last = {last.name, Outcome::failed, "after this, its last case, the process " + how, true};
      return;
    }
    finish_case(Outcome::failed, "the process " + how, /*reached_backend=*/true);
    if (++deaths_ < most_deaths && !pending_.empty()) start();
  }

  const WorkerOptions& options_;
  ConformResults& findings_;
  std::deque<std::string> pending_;  ///< In the order in which the suite runs them.
  std::optional<Child> child_;
  Clock::time_point last_news_;
  std::size_t last_result_ = 0;
  bool has_device_ = false;
  int deaths_ = 0;
};

std::vector<std::string> idle_patterns(const Device& device, const conformance::Options& suite) {
  std::vector<std::string> patterns = suite.only;
  patterns.insert(patterns.end(), suite.skip.begin(), suite.skip.end());
  conformance::Options alone = suite;
  alone.skip.clear();
  std::erase_if(patterns, [&](const std::string& pattern) {
    alone.only = {pattern};
    return !conformance::case_names(device, alone).empty();
  });
  return patterns;
}

}  // namespace

Survey survey(const WorkerOptions& options) {
  Child child(with_device(options, [&options](const Device& device, const SendJson& send) {
    const conformance::Options& suite = options.suite;
    const std::string backend = conformance::backend_under_test(device, suite);
    send({{"device", device.name() + " (" + device.info().description + ")"},
          {"backend", backend},
          {"selected", conformance::case_names(device, suite)},
          {"entries",
           conformance::case_names(device, {.only = {"entry"}, .backend = suite.backend})},
          {"kernels", detail::Registrations(device.runtime(), backend).kernel_names()},
          {"idle_patterns", idle_patterns(device, suite)}});
  }));

  const Clock::time_point deadline = Clock::now() + options.timeout;
  std::vector<std::string> lines;
  while (lines.empty()) {
    pollfd pipe{.fd = child.descriptor(), .events = POLLIN};
    if (::poll(&pipe, 1, poll_milliseconds) <= 0) {
      if (Clock::now() >= deadline) throw_failure_to_open(silence(options));
    } else if (!child.read(lines)) {
      const std::string fault = child.wait();
      throw_failure_to_open(fault.empty() ? "exited" : fault);
    }
  }
  const Json answer = parse_message(lines.front());
  return {answer["device"],  answer["backend"], answer["selected"],
          answer["entries"], answer["kernels"], answer["idle_patterns"]};
}

ConformResults run_in_workers(
    const WorkerOptions& options,
    const std::function<void(std::size_t done, std::size_t all)>& on_result) {
  ConformResults findings{.survey = survey(options)};
  const std::vector<std::string>& names = findings.survey.selected;
  if (names.empty()) {
    throw Error(ErrorCode::invalid_argument, "no case is selected; --list gives their names");
  }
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
    ::poll(pipes.data(), pipes.size(), poll_milliseconds);
    for (std::size_t k = 0; k < workers.size(); ++k) workers[k].advance(pipes[k].revents != 0);
    on_result(findings.results.size(), names.size());
  }
  std::ranges::sort(findings.results, {},
                    [&](const CaseResult& result) { return places[result.name]; });
  return findings;
}

}  // namespace crosscast::cli
