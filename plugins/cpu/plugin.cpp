// The CPU plugin: every conversion between host arrays, and expressions and algorithms over them.
// The options are in docs/config.md.
#include "crosscast/sdk/plugin.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <string>

#include "copy.hpp"
#include "crosscast/sdk/detail/options.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "extension.hpp"
#include "machine.hpp"
#include "quantization.hpp"
#include "tbb_compatibility.hpp"

namespace crosscast::cpu {
namespace {

constexpr double bandwidth = 20;

/// Moves the target that the option names to the front.
void prefer_target(std::vector<SimdTarget>& targets, const std::string& name) {
  const auto found = std::ranges::find(targets, name, &SimdTarget::name);
  if (found == targets.end()) {
    std::string known;
    for (const SimdTarget& target : targets) known += " " + target.name;
    throw sdk::Failure(XC_INVALID_ARGUMENT,
                       R"(the option "simd" is ")" + name + "\"; this machine has:" + known);
  }
  std::rotate(targets.begin(), found, found + 1);
}

xc_status run_copier(void* copier, const xc_copy* copy, xc_sink* sink) {
  return sdk::guarded(sink, [&] { return static_cast<Copier*>(copier)->run(*copy); });
}

xc_status make_and_run_copier(void* resources, const xc_copy* copy, xc_sink* sink) {
  const std::uint64_t rounding = sdk::rounding_of(*copy);
  if (rounding > XC_ROUNDING_STOCHASTIC) return XC_DECLINED;
  return sdk::guarded(sink, [&] {
    return Copier(*static_cast<Resources*>(resources), copy->source->dtype,
                  copy->destination->dtype, static_cast<xc_mode>(copy->mode),
                  static_cast<xc_rounding>(rounding))
        .run(*copy);
  });
}

class CpuPlugin final : public sdk::Plugin {
 public:
  CpuPlugin(const sdk::Host& host, Machine machine, int thread_limit,
            const sdk::detail::Interrupts* interrupts)
      : machine_(std::move(machine)),
        resources_{machine_.targets.front().id, threads::Workers(thread_limit), machine_.core_cache,
                   machine_.shared_cache,       machine_.streams_well,          interrupts},
        expressions_(host, resources_) {
    add_quantization_kernels(kernels_, resources_);
  }

  const void* extension(std::string_view name) noexcept override {
    if (name == XC_EXTENSION_KERNELS) return kernels_.extension();
    if (name == XC_EXTENSION_ALGORITHMS) return &expressions_.algorithms();
    return name == XC_EXTENSION_EXPRESSIONS ? &expressions_.table() : nullptr;
  }

  void register_with(const sdk::Host& host) {
    std::string features = "reproducible_math ";
    for (const SimdTarget& target : machine_.targets) features += "simd=" + target.name + " ";
    features += "threads=" + std::to_string(resources_.workers.count());
    host.register_device({.description = machine_.description.c_str(),
                          .features = features.c_str(),
                          .memory = machine_.memory,
                          .container = XC_CONTAINER_HOST});

    for (const sdk::Format& from : sdk::all_formats) {
      for (const sdk::Format& to : sdk::all_formats) {
        for (const xc_mode mode : sdk::modes) register_copy(host, from, to, mode);
        if (sdk::can_round(from, to)) register_copy(host, from, to, XC_MODE_WITH_ROUNDING);
        if (to.is_float() && sdk::detail::is_basic(to.id) && !from.is_complex())
          register_copy(host, from, to, XC_MODE_ROUND_TO_ODD);
      }
    }
  }

 private:
  /// The commonest conversions are made ready now, and the thousands of others when they are run.
  void register_copy(const sdk::Host& host, const sdk::Format& from, const sdk::Format& to,
                     xc_mode mode) {
    const bool is_ready =
        sdk::detail::is_basic(std::max(from.id, to.id)) && mode < sdk::modes.size();
    host.register_copy({.source_container = XC_CONTAINER_HOST,
                        .destination_container = XC_CONTAINER_HOST,
                        .source_dtype = from.id,
                        .destination_dtype = to.id,
                        .mode = mode,
                        .bandwidth = bandwidth,
                        .context = is_ready ? static_cast<void*>(&copiers_.emplace_back(
                                                  resources_, from.id, to.id, mode))
                                            : &resources_,
                        .copy = is_ready ? run_copier : make_and_run_copier});
  }

  Machine machine_;
  Resources resources_;
  ExpressionExtension expressions_;
  sdk::KernelTable kernels_;
  std::deque<Copier> copiers_;
};

void start(const sdk::Host& host, const sdk::detail::Interrupts* interrupts) {
  supplement_old_tbb();
  Machine machine = Machine::detect();
  if (const auto name = host.option("simd")) prefer_target(machine.targets, *name);
  machine.streams_well = sdk::detail::flag_option(host, "streaming").value_or(machine.streams_well);
  machine.shared_cache = host.count_option("cache_size").value_or(machine.shared_cache);
  const auto threads = static_cast<int>(std::min<std::int64_t>(
      host.count_option("threads").value_or(0), std::numeric_limits<int>::max()));
  host.register_plugin(std::make_unique<CpuPlugin>(host, std::move(machine), threads, interrupts))
      .register_with(host);
}

}  // namespace
}  // namespace crosscast::cpu

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  namespace sdk = crosscast::sdk;
  const void* interrupts = host->extension(host, sdk::detail::interrupts_extension);
  return sdk::initialize(host, sink, [interrupts](const sdk::Host& table) {
    crosscast::cpu::start(table, static_cast<const sdk::detail::Interrupts*>(interrupts));
  });
}
