#include "copy/planner.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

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

Cost cost_of(const Step& step) {
  const std::int64_t read = step.from.dtype.size();
  const std::int64_t written = step.to.dtype.size();
  const auto traffic = static_cast<double>(read + written);
  if (step.kind == Step::Kind::entry) {
    const bool sends = step.seen_from().device != step.seen_to().device;
    return {sends ? std::min(read, written) : 0, traffic / step.entry->bandwidth, 1,
            -std::int64_t{step.entry->backend->priority()}};
  }
  const Place& host_end = step.kind == Step::Kind::upload ? step.from.place : step.to.place;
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
    for (const DType dtype : {source.carrier(), destination.carrier()}) {
      if (dtype != destination) add_once(dtypes_, dtype);
    }
    dtypes_.push_back(destination);
  }

  std::vector<Step> plan() const {
    if (const auto step = best_entry(key_.source, key_.destination)) return {*step};
    if (key_.allow_staging) return cheapest_chain();
    const auto step = transfer(key_.source, key_.destination);
    if (step && !step->is_windowed()) return {*step};
    return {};
  }

 private:
  /// The mode in which a step must run for the whole chain to act as one conversion.
  xc_mode step_mode(DType from, DType to) const {
    const auto mode = static_cast<xc_mode>(key_.mode);
    if (from == to || to == key_.source.dtype.carrier()) return mode;
    if (to != key_.destination.dtype) {
      const bool rounds = to.kind() == DTypeKind::floating_point && key_.mode != Mode::exact;
      return rounds ? xc_mode{XC_MODE_ROUND_TO_ODD} : mode;
    }
    const bool began_as_float = key_.source.dtype.carrier().kind() == DTypeKind::floating_point;
    const bool would_wrap = key_.mode == Mode::unchecked && from.is_builtin() &&
                            from.kind() != DTypeKind::floating_point;
    return began_as_float && would_wrap ? xc_mode{XC_MODE_SATURATE} : mode;
  }

  bool has_declined(const Entry& entry) const {
    for (const RouteKey* key = &key_; key->declined != nullptr; key = &key->previous->key) {
      if (key->declined == &entry) return true;
    }
    return false;
  }

  bool is_usable(const Step& step) const {
    const DeviceState* from = step.seen_from().device;
    const DeviceState* to = step.seen_to().device;
    const bool between_devices = from != nullptr && to != nullptr && from != to;
    const std::uint32_t flags = step.entry->flags;
    return between_devices == ((flags & XC_ENTRY_BETWEEN_DEVICES) != 0) &&
           ((flags & XC_ENTRY_DENSE_ONLY) == 0 || (step.from.dense && step.to.dense)) &&
           !has_declined(*step.entry);
  }

  std::optional<Step> best_entry(const Station& from, const Station& to) const {
    std::vector<std::pair<xc_dtype, xc_dtype>> pairs{{from.dtype.id(), to.dtype.id()}};
    if (from.dtype == to.dtype && !from.dtype.is_builtin()) {
      // Moving a plugin's dtype takes no knowledge of it: any backend can move it as integers.
      const xc_dtype word = sdk::integer_dtype(from.dtype.alignment(), /*is_signed=*/false);
      pairs.emplace_back(word, word);
    }
    const auto rank = [](const Step& step) {
      const bool needs_view = step.from_view->as != step.from.place.container ||
                              step.to_view->as != step.to.place.container;
      return std::pair(needs_view, cost_of(step));
    };

    std::optional<Step> best;
    const xc_mode mode = step_mode(from.dtype, to.dtype);
    for (const ContainerView& from_view : from.place.container->views) {
      for (const ContainerView& to_view : to.place.container->views) {
        for (const auto& [source, destination] : pairs) {
          for (const Entry* entry :
               entries({from_view.as->id, to_view.as->id, source, destination, mode})) {
            const Step step{Step::Kind::entry, from, to, &from_view, &to_view, entry};
            if (is_usable(step) && (!best || rank(step) < rank(*best))) best = step;
          }
        }
      }
    }
    return best;
  }

  std::vector<const Entry*> entries(const EntryKey& key) const {
    std::vector<const Entry*> found;
    for (const Backend* backend : backends_) {
      for (const Entry& entry : backend->entries(key)) found.push_back(&entry);
    }
    return found;
  }

  static std::optional<Step> transfer(const Station& from, const Station& to) {
    const ContainerView* from_host = from.place.container->host_view();
    const ContainerView* to_host = to.place.container->host_view();
    if (from.dtype != to.dtype || (from_host == nullptr) == (to_host == nullptr)) return {};
    // Where only the host's end is strided, the CPU gathers it in a step of its own.
    if (from_host != nullptr) {
      if (!from.dense && to.dense) return {};
      return Step{Step::Kind::upload, from, to, from_host, &to.place.container->views.front()};
    }
    if (from.dense && !to.dense) return {};
    return Step{Step::Kind::download, from, to, &from.place.container->views.front(), to_host};
  }

  std::optional<Step> best_step(const Station& from, const Station& to) const {
    // A chain only moves forward through its dtypes, so that no value is converted twice.
    if (std::ranges::find(dtypes_, to.dtype) < std::ranges::find(dtypes_, from.dtype)) return {};
    const std::optional<Step> entry = best_entry(from, to);
    const std::optional<Step> bytes = transfer(from, to);
    return entry && (!bytes || cost_of(*entry) <= cost_of(*bytes)) ? entry : bytes;
  }

  /// The source, every kind of staging chunk, and the destination.
  std::vector<Station> stations() const {
    std::vector<Place> places{Place()};
    for (DeviceState* device : {key_.source.place.device, key_.destination.place.device}) {
      if (device == nullptr) continue;
      add_once(places, Place(device, device->container()));
      if (const Container* staging = device->staging_container()) {
        add_once(places, Place(device, *staging));
      }
    }
    std::vector<Station> stations{key_.source};
    for (const DType dtype : dtypes_) {
      for (const Place& place : places) stations.push_back({place, dtype, /*dense=*/true});
    }
    stations.push_back(key_.destination);
    return stations;
  }

  /// Dijkstra's search, over a few dozen stations at most.
  std::vector<Step> cheapest_chain() const {
    struct Node {
      Station station;
      std::vector<Step> steps = {};
      std::optional<Cost> cost = std::nullopt;
      bool settled = false;
    };
    std::vector<Node> nodes;
    for (const Station& station : stations()) nodes.push_back({station});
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
        const auto step = node.settled ? std::nullopt : best_step(nearest->station, node.station);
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
  return {key, Planner(backends, key).plan()};
}

}  // namespace crosscast::detail
