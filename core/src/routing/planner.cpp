#include "routing/planner.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "crosscast/sdk/detail/float_environment.hpp"
#include "values/complex.hpp"
#include "values/conversions.hpp"
#include "values/dtype_catalog.hpp"

namespace crosscast::detail {
namespace {

/// GB/s, reads and writes together, at which a driver copies ordinary memory into its own staging
/// memory before it can send it.
constexpr double driver_copy_bandwidth = 8;
/// Windows also carry the bytes between the elements, and an upload must fetch those first.
constexpr std::int64_t window_overhead = 4;

/// For one element. Compared in the order of the fields.
struct Cost {
  std::int64_t bytes_sent = 0;
  double nanoseconds = 0;
  std::int64_t steps = 0;
  std::int64_t disfavour = 0;  ///< The backends' priorities, negated.

  Cost operator+(const Cost& other) const {
    return {bytes_sent + other.bytes_sent, nanoseconds + other.nanoseconds, steps + other.steps,
            disfavour + other.disfavour};
  }
  friend auto operator<=>(const Cost&, const Cost&) = default;
};

Cost cost_of(const RouteStep& step) {
  const std::int64_t read = step.from.dtype.size();
  const std::int64_t written = step.to.dtype.size();
  const auto traffic = static_cast<double>(read + written);
  if (step.kind == RouteStep::Kind::entry) {
    const bool sends = step.seen_from().device != step.seen_to().device;
    return {sends ? std::min(read, written) : 0, traffic / step.entry->bandwidth, 1,
            -std::int64_t{step.entry->backend->priority()}};
  }
  const MemorySpace& host_end =
      step.kind == RouteStep::Kind::upload ? step.from.memory_space : step.to.memory_space;
  const Container* staging = step.device()->staging_container();
  const bool driver_copies = staging != nullptr && staging != host_end.container;
  return {step.is_windowed() ? read * window_overhead : read,
          driver_copies ? traffic / driver_copy_bandwidth : 0, 1, 0};
}

template <class Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

class Planner {
 public:
  Planner(std::span<const Backend* const> backends, const RouteKey& key)
      : backends_(backends), key_(key) {
    const DType source = key.source.dtype;
    const DType destination = key.destination.dtype;
    dtypes_.push_back(source);
    if (source == destination) return;
    for (const DType dtype : {source_carrier(), destination.carrier()}) {
      if (dtype != destination) add_once(dtypes_, dtype);
    }
    dtypes_.push_back(destination);
  }

  std::vector<RouteStep> plan() const {
    if (const auto step = best_entry(key_.source, key_.destination)) return {*step};
    if (key_.allow_staging) return cheapest_chain();
    const auto step = transfer(key_.source, key_.destination);
    if (step && !step->is_windowed()) return {*step};
    return {};
  }

 private:
  /// A complex value leaves its imaginary part behind in a step of its own, before it is rounded to
  /// odd on its way to a plugin's dtype.
  DType source_carrier() const {
    const DType source = key_.source.dtype;
    return key_.destination.dtype.is_builtin() ? source.carrier() : part_of(source.carrier());
  }

  /// Whether a step is the one that must round as the caller chose.
  bool takes_rounding(DType from, DType to, xc_mode mode) const {
    if (!key_.has_rounding || from == to || to == source_carrier() || mode == XC_MODE_ROUND_TO_ODD)
      return false;
    return can_round(from, to);
  }

  /// The mode in which a step must run for the whole chain to act as one conversion. The longest
  /// chain of dtypes is: a plugin's, its carrier, the destination's carrier, the destination's.
  xc_mode step_mode(DType from, DType to) const {
    const bool keeps_every_value = from == to || to == source_carrier();
    const bool is_last = to == key_.destination.dtype;

    // Rounding to nearest here and again in the last step could differ from rounding once.
    const bool would_round_twice = !is_last && is_float(to) && key_.mode != Mode::exact;
    // From a float, `unchecked` saturates, even if an integer carrier holds the value by now.
    const bool would_wrap_a_float = is_last && key_.mode == Mode::unchecked &&
                                    is_float(source_carrier()) && from.is_builtin() &&
                                    !is_float(from);

    if (!keeps_every_value && would_round_twice) return XC_MODE_ROUND_TO_ODD;
    if (!keeps_every_value && would_wrap_a_float) return XC_MODE_SATURATE;
    return static_cast<xc_mode>(key_.mode);
  }

  bool has_declined(const Entry& entry) const {
    for (const RouteKey* key = &key_; key->declined != nullptr; key = &key->previous->key) {
      if (key->declined == &entry) return true;
    }
    return false;
  }

  bool is_usable(const RouteStep& step) const {
    const DeviceState* from = step.seen_from().device;
    const DeviceState* to = step.seen_to().device;
    const bool between_devices = from != nullptr && to != nullptr && from != to;
    const std::uint32_t flags = step.entry->flags;
    return between_devices == ((flags & XC_ENTRY_BETWEEN_DEVICES) != 0) &&
           ((flags & XC_ENTRY_DENSE_ONLY) == 0 || (step.from.dense && step.to.dense)) &&
           !has_declined(*step.entry);
  }

  std::optional<RouteStep> best_entry(const Endpoint& from, const Endpoint& to) const {
    std::vector<std::pair<xc_dtype, xc_dtype>> pairs{{from.dtype.id(), to.dtype.id()}};
    if (from.dtype == to.dtype && !is_basic(from.dtype)) {
      // Moving a dtype takes no knowledge of it: any backend can move it as integers.
      const xc_dtype word = sdk::integer_dtype(from.dtype.alignment(), /*is_signed=*/false);
      pairs.emplace_back(word, word);
    }
    const auto rank = [](const RouteStep& step) {
      const bool needs_view = step.from_view->as != step.from.memory_space.container ||
                              step.to_view->as != step.to.memory_space.container;
      return std::pair(needs_view, cost_of(step));
    };

    std::optional<RouteStep> best;
    const xc_mode mode = step_mode(from.dtype, to.dtype);
    const xc_mode keyed =
        takes_rounding(from.dtype, to.dtype, mode) ? xc_mode{XC_MODE_WITH_ROUNDING} : mode;
    for (const ContainerView& from_view : from.memory_space.container->views) {
      for (const ContainerView& to_view : to.memory_space.container->views) {
        for (const auto& [source, destination] : pairs) {
          for (const Entry* entry :
               entries({from_view.as->id, to_view.as->id, source, destination, keyed})) {
            const RouteStep step{
                RouteStep::Kind::entry, from, to, &from_view, &to_view, entry, mode};
            if (is_usable(step) && (!best || rank(step) < rank(*best))) best = step;
          }
        }
      }
    }
    return best ? best : byte_copy(from, to);
  }

  /// The last resort within one device's default container, or what can be seen as that.
  std::optional<RouteStep> byte_copy(const Endpoint& from, const Endpoint& to) const {
    const DeviceState* device = from.memory_space.device;
    if (device == nullptr || device != to.memory_space.device || from.dtype != to.dtype) return {};
    const RouteStep step{RouteStep::Kind::entry,
                         from,
                         to,
                         from.memory_space.container->view_as(device->container().id),
                         to.memory_space.container->view_as(device->container().id),
                         device->backend().byte_copy()};
    const bool exists =
        step.entry != nullptr && step.from_view != nullptr && step.to_view != nullptr;
    return exists && is_usable(step) ? std::optional(step) : std::nullopt;
  }

  std::vector<const Entry*> entries(const EntryKey& key) const {
    std::vector<const Entry*> found;
    for (const Backend* backend : backends_) {
      for (const Entry& entry : backend->entries(key)) found.push_back(&entry);
    }
    return found;
  }

  std::optional<RouteStep> transfer(const Endpoint& from, const Endpoint& to) const {
    const Container& origin = *from.memory_space.container;
    const Container& target = *to.memory_space.container;
    const bool uploads = origin.host_view() != nullptr;
    const bool crosses = uploads != (target.host_view() != nullptr);
    // Where only the host's end is strided, the CPU gathers it in a step of its own.
    const bool only_host_is_strided = uploads ? !from.dense && to.dense : from.dense && !to.dense;
    if (from.dtype != to.dtype || !crosses || only_host_is_strided) return {};

    using enum RouteStep::Kind;
    RouteStep step = uploads
                         ? RouteStep{upload, from, to, origin.host_view(), &target.views.front()}
                         : RouteStep{download, from, to, &origin.views.front(), target.host_view()};
    if (!step.is_windowed()) return step;
    const Endpoint window = step.window_copy().from;
    const std::optional<RouteStep> gather = best_entry(window, window);
    if (!gather) return {};
    step.entry = gather->entry;
    return step;
  }

  std::optional<RouteStep> best_step(const Endpoint& from, const Endpoint& to) const {
    // A chain only moves forward through its dtypes, so that no value is converted twice.
    if (std::ranges::find(dtypes_, to.dtype) < std::ranges::find(dtypes_, from.dtype)) return {};
    const std::optional<RouteStep> entry = best_entry(from, to);
    const std::optional<RouteStep> bytes = transfer(from, to);
    return entry && (!bytes || cost_of(*entry) <= cost_of(*bytes)) ? entry : bytes;
  }

  /// The source, every kind of staging chunk, and the destination.
  std::vector<Endpoint> endpoints() const {
    std::vector<MemorySpace> memory_spaces{MemorySpace()};
    for (DeviceState* device :
         {key_.source.memory_space.device, key_.destination.memory_space.device}) {
      if (device == nullptr) continue;
      add_once(memory_spaces, MemorySpace(device, device->container()));
      if (const Container* staging = device->staging_container()) {
        add_once(memory_spaces, MemorySpace(device, *staging));
      }
    }
    std::vector<Endpoint> endpoints{key_.source};
    for (const DType dtype : dtypes_) {
      for (const MemorySpace& memory_space : memory_spaces)
        endpoints.push_back({memory_space, dtype, /*dense=*/true});
    }
    endpoints.push_back(key_.destination);
    return endpoints;
  }

  /// Dijkstra's search, over a few dozen endpoints at most.
  std::vector<RouteStep> cheapest_chain() const {
    struct Node {
      Endpoint endpoint;
      std::vector<RouteStep> steps = {};
      std::optional<Cost> cost = std::nullopt;
      bool settled = false;
    };
    std::vector<Node> nodes;
    for (const Endpoint& endpoint : endpoints()) nodes.push_back({endpoint});
    nodes.front().cost = Cost{};

    while (true) {
      Node* nearest = nullptr;
      for (Node& node : nodes) {
        if (!node.settled && node.cost && (nearest == nullptr || node.cost < nearest->cost)) {
          nearest = &node;
        }
      }
      if (nearest == nullptr || nearest == &nodes.back()) return nodes.back().steps;
      nearest->settled = true;

      for (Node& node : nodes) {
        const auto step = node.settled ? std::nullopt : best_step(nearest->endpoint, node.endpoint);
        if (!step) continue;
        const Cost cost = nearest->cost.value_or(Cost{}) + cost_of(*step);
        if (node.cost && node.cost <= cost) continue;
        node.cost = cost;
        node.steps = nearest->steps;
        node.steps.push_back(*step);
      }
    }
  }

  std::span<const Backend* const> backends_;
  const RouteKey& key_;
  std::vector<DType> dtypes_;  ///< The source's, the carriers of plugin dtypes, the destination's.
};

}  // namespace

Route plan_route(std::span<const Backend* const> backends, const RouteKey& key) {
  const sdk::detail::DefaultFloatEnvironment environment;  // Costs are computed in floats.
  return {key, Planner(backends, key).plan()};
}

}  // namespace crosscast::detail
