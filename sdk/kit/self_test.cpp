#include "kit/self_test.hpp"

#include <optional>
#include <string>

#include "crosscast/sdk/detail/options.hpp"
#include "kit/known_answers.hpp"
#include "kit/text.hpp"

namespace crosscast::kit {
namespace {

/// All that decides which kernels run, and what the driver makes of them.
std::string key_of(const Target& target, const DeviceDescription& description) {
  Text key;
  key << "self-test of the kit " CROSSCAST_KERNELS_DIGEST "\n"
      << description.description << '\n'
      << description.features << '\n'
      << target.compiler_identity << '\n';
  key.define("serial", target.is_serial);
  key.define("group", target.max_group_size);
  key.define("units", target.compute_units);
  key << target.dialect.prelude << target.dialect.compute_prelude
      << target.dialect.compute_epilogue;
  return key.str();
}

}  // namespace

SelfTest::SelfTest(const sdk::Host& host, const DiskCache& verdicts)
    : host_(host),
      verdicts_(verdicts),
      is_enabled_(sdk::detail::flag_option(host, "self_test").value_or(true)) {}

void SelfTest::run(Device& device, const DeviceDescription& description) const {
  if (!is_enabled_) return;
  const Target& target = device.context().driver->target();
  const bool uses_disk = !target.compiler_identity.empty();
  const std::string key = key_of(target, description);

  // A verdict is the wrong answer, and so is empty for a device that passed.
  std::optional<std::string> verdict = uses_disk ? verdicts_.find(key) : std::nullopt;
  if (!verdict) {
    const Findings findings = check_known_answers(device);
    device.context().memory.release_idle();
    if (!findings.error.empty()) {
      return host_.log(
          findings.is_rejected ? XC_LOG_WARNING : XC_LOG_INFO,
          "the self-test of " + description.description + " is incomplete: " + findings.error);
    }
    verdict = findings.wrong_answer;
    if (uses_disk) verdicts_.store(key, *verdict);
  }
  if (verdict->empty()) return;
  throw sdk::Failure(XC_UNAVAILABLE,
                     description.description + " failed its self-test: " + *verdict +
                         "; update its driver, or use another device. The option self_test = false "
                         "lets a plugin's author test it all the same");
}

}  // namespace crosscast::kit
