// Runs the conformance suite on a named device, or one share of it, so that several processes can
// compile kernels side by side. Each case is a line, written at once: a run may be cut short.
#include <charconv>
#include <cstddef>
#include <exception>
#include <iostream>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/conformance/suite.hpp"
#include "crosscast/crosscast.hpp"

namespace xc = crosscast;
namespace conformance = crosscast::conformance;

namespace {

enum ExitStatus { passed = 0, failed = 1, error = 2, skipped = 77 };

constexpr const char* usage =
    "usage: conform DEVICE [--depth quick|standard|thorough] [--only PATTERN]... "
    "[--skip PATTERN]... [--huge] [--shares COUNT --share 0..COUNT-1]";

struct Request {
  std::string device;
  conformance::Options options;
  std::size_t shares = 1;
  std::size_t share = 0;
};

std::size_t parse_count(std::string_view text) {
  std::size_t count = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, count);
  if (result.ec != std::errc() || result.ptr != end) throw std::invalid_argument(usage);
  return count;
}

conformance::Depth parse_depth(std::string_view text) {
  if (text == "quick") return conformance::Depth::quick;
  if (text == "standard") return conformance::Depth::standard;
  if (text == "thorough") return conformance::Depth::thorough;
  throw std::invalid_argument(usage);
}

Request parse(std::span<char*> words) {
  const auto next = [&words] {
    if (words.empty()) throw std::invalid_argument(usage);
    std::string word = words.front();
    words = words.subspan(1);
    return word;
  };
  Request request{.device = next()};
  while (!words.empty()) {
    const std::string flag = next();
    if (flag == "--depth") {
      request.options.depth = parse_depth(next());
    } else if (flag == "--only") {
      request.options.only.push_back(next());
    } else if (flag == "--skip") {
      request.options.skip.push_back(next());
    } else if (flag == "--huge") {
      request.options.include_huge = true;
    } else if (flag == "--shares") {
      request.shares = parse_count(next());
    } else if (flag == "--share") {
      request.share = parse_count(next());
    } else {
      throw std::invalid_argument(usage);
    }
  }
  if (request.device.starts_with('-') || request.share >= request.shares) {
    throw std::invalid_argument(usage);
  }
  return request;
}

/// Selects every `shares`th of the cases that were asked for.
conformance::Options options_for_share(const Request& request) {
  const std::vector<std::string> names = conformance::case_names(request.options);
  conformance::Options options = request.options;
  options.only.clear();
  for (std::size_t k = request.share; k < names.size(); k += request.shares) {
    options.only.push_back(names[k]);
  }
  if (options.only.empty()) throw std::invalid_argument("no case is selected");
  return options;
}

std::optional<xc::Device> find_device(const std::string& name) {
  try {
    return xc::Runtime().device(name);
  } catch (const xc::Error& failure) {
    if (failure.code() != xc::ErrorCode::unavailable) throw;
    std::cout << "Skipped: " << failure.what() << '\n';
    return std::nullopt;
  }
}

ExitStatus run(const Request& request) {
  const conformance::Options options = options_for_share(request);
  const std::optional<xc::Device> device = find_device(request.device);
  if (!device) return skipped;

  std::cout << std::unitbuf << "selected " << options.only.size() << " cases on " << device->name()
            << ": " << device->info().description << '\n';
  ExitStatus status = passed;
  conformance::run(*device, options, [&status](const conformance::CaseResult& result) {
    std::cout << to_string(result.outcome) << ' ' << result.name << '\n';
    if (result.passed()) return;
    std::cout << "  " << result.reason << '\n';
    status = failed;
  });
  return status;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    return run(parse(std::span(arguments, count).subspan(1)));
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return error;
  }
}
