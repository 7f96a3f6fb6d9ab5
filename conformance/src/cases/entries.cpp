// "entry/FROM/TO/MODE/SOURCE/DESTINATION/KIND": one case for each copy entry that the backend has
// registered. It calls that entry and no other, so the planner's preferences play no part.

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cases/groups.hpp"
#include "entry_order.hpp"
#include "entry_samples.hpp"
#include "random_layout.hpp"
#include "trial.hpp"

namespace crosscast::conformance {
namespace {

using detail::RegisteredEntry;
using detail::Registrations;

/// A plugin may register a mode of a later release.
bool is_known(xc_mode mode) { return mode <= XC_MODE_WITH_ROUNDING; }

struct Layouts {
  SlicedLayout source;
  SlicedLayout destination;
};

/// Both sides are contiguous in the order of the destination's memory. That is not always the order
/// of the view, by which a misfit is the first.
std::vector<Layouts> dense_layouts() {
  const SlicedLayout reversed{{{67, -1}}};
  const SlicedLayout by_columns{{{9}, {13}}, {1, 0}};
  return {{dense(1), dense(1)},         {dense(131), dense(131)},
          {dense(256), dense(256)},  // Whole vectors, for an entry that declines a tail.
          {dense(70, 1), dense(70, 3)}, {reversed, reversed},
          {by_columns, by_columns},     {dense(5'003), dense(5'003)}};
}

/// Each of the first few differs from a dense copy in one way, so that a failure shows its cause.
std::vector<Layouts> strided_layouts(Context& context) {
  const SlicedLayout rows{{{33}, {18}}};
  std::vector<Layouts> layouts{
      {{{{37, 2}}}, dense(37)},                            // A source with gaps.
      {dense(37), {{{37, 3}}}},                            // A destination with gaps.
      {{{{37, -1}}}, dense(37)},                           // A source that runs backward.
      {{{{33, 1}, {18, 1, 3}}}, {{{33, 1}, {18, 1, 1}}}},  // Padded rows.
      {{{{33, 0}, {18}}}, rows},                           // One row, broadcast.
      {{{{33}, {18, 0}}}, rows},                           // One column, broadcast.
      {{rows.axes, {1, 0}}, rows},                         // A transpose, each way.
      {rows, {rows.axes, {1, 0}}},
      {{{{2}, {3, -1}, {4, 2}, {3}, {5}}, {3, 0, 4, 2, 1}},  // Axes that cannot be merged.
       {{{2, -1}, {3}, {4}, {3, 2}, {5}}, {1, 0, 2, 4, 3}}}};

  Random& random = context.random;
  for (int left = context.effort(2, 8, 200); left > 0; --left) {
    const Dims shape = random_shape(random, 1'000);
    const SlicedLayout source = random_source_layout(random, shape);
    if (source.size() > 0) layouts.push_back({source, random_layout(random, shape)});
  }
  return layouts;
}

/// The host's own two containers have no vendor in their names.
bool is_on_host(const std::string& container) { return container.find('.') == std::string::npos; }

/// Those of the backend's devices that can allocate a container, with the one under test first.
std::vector<Device> devices_with(const Context& context, const Registrations& registrations,
                                 const std::string& container) {
  std::vector<Device> devices = registrations.devices();
  std::erase_if(devices, [&container](const Device& device) {
    return std::ranges::count(device.info().containers, container) == 0;
  });
  if (devices.empty()) throw Unsupported("no device can allocate " + container);
  if (const auto own = std::ranges::find(devices, context.device); own != devices.end()) {
    std::rotate(devices.begin(), own, devices.end());
  }
  return devices;
}

/// One entry, and all that it is given.
class EntryCheck {
 public:
  /// Throws Unsupported if the host can never call the entry on this machine.
  EntryCheck(Context& context, const Registrations& registrations, const RegisteredEntry& entry)
      : context_(context), registrations_(registrations), entry_(entry) {
    const bool rounds_to_odd = entry.mode == XC_MODE_ROUND_TO_ODD;
    const DType to = entry.destination_dtype;
    if (!is_known(entry.mode)) throw Unsupported("this host does not know its mode");
    if (rounds_to_odd && !(to.is_builtin() && to.kind() == DTypeKind::floating_point)) {
      throw Unsupported("the host rounds to odd only into a built-in float");
    }
    if (entry.mode == XC_MODE_WITH_ROUNDING) {
      if (!to.is_builtin()) throw Unsupported("no reference says how a plugin's dtype rounds");
      // The group "rounding" has every one of them, by the planner's route.
      entry_.rounded_mode =
          context.random.pick(std::vector{Mode::checked, Mode::saturate, Mode::unchecked});
      entry_.rounding = context.random.one_in(2) ? Rounding::up : Rounding::down;
    }
    place_operands();
    samples_ = samples_for(context, entry_);
    if (samples_.fitting.empty()) throw Unsupported("no value was found that it must accept");
  }

  void run() {
    check_layouts(dense_layouts());
    if (!entry_.is_dense_only) check_layouts(strided_layouts(context_));
    check_misaligned();
    // An entry may take only copies that are long enough to repay a launch.
    if (!accepted_) check_layouts({{dense(1 << 20), dense(1 << 20)}});
    if (!accepted_) throw Unsupported("it declined every copy");
    check_values(*accepted_);
  }

  /// With the first dense copy that the entry accepts.
  void check_order() {
    if (source_.is_host && destination_.is_host) return;
    const Contents contents = Contents::scattered(samples_.fitting, context_.random);
    for (const std::int64_t count : {256, 1 << 20}) {
      const EntryTrial trial = trial_for({dense(count), dense(count)});
      if (!check(context_, trial, contents)) continue;
      return check_stream_order(context_, registrations_, entry_, trial, contents);
    }
  }

 private:
  void place_operands() {
    for (const auto& [placement, container] : {std::pair(&source_, entry_.source_container),
                                               {&destination_, entry_.destination_container}}) {
      placement->is_host = is_on_host(container);
      if (placement->is_host) continue;
      placement->container = container;
      placement->device = devices_with(context_, registrations_, container).front();
    }
    if (!entry_.is_between_devices) return;
    if (source_.is_host || destination_.is_host) {
      throw Unsupported("it copies between devices, but host memory is on none");
    }
    const auto devices = devices_with(context_, registrations_, source_.container);
    if (devices.size() < 2) throw Unsupported("it copies between devices, and there is only one");
    source_.device = devices[1];
  }

  EntryTrial trial_for(const Layouts& layouts) const {
    return {.source = {entry_.source_dtype, layouts.source, source_},
            .destination = {entry_.destination_dtype, layouts.destination, destination_},
            .on_stream = false,
            .run =
                [this](const Array& source, const Array& destination, bool on_stream) {
                  return registrations_.run(entry_, source, destination, on_stream);
                },
            .is_equivalent =
                [this](Bits expected, Bits actual) {
                  return is_acceptable(context_, entry_, expected, actual);
                }};
  }

  /// With no misfit, with one, and with several.
  void check_trial(const EntryTrial& trial) {
    Random& random = context_.random;
    Contents contents = Contents::scattered(samples_.fitting, random);
    if (!check(context_, trial, contents)) return;
    if (!accepted_) accepted_.emplace(trial);
    if (samples_.misfits.empty()) return;

    // Whichever way a kernel walks through memory, in some layout it meets a later one first.
    const std::int64_t last = trial.source.layout.stored_size() - 1;
    const std::int64_t middle = last / 2;
    check(context_, trial, contents.put(random.between(middle, last), any_misfit()));
    for (const std::int64_t position : {last, middle, random.between(0, middle)}) {
      contents.put(position, any_misfit());
    }
    check(context_, trial, contents);
  }

  void check_layouts(const std::vector<Layouts>& all) {
    for (const Layouts& layouts : all) {
      EntryTrial trial = trial_for(layouts);
      check_trial(trial);
      if (source_.is_host && destination_.is_host) continue;
      trial.on_stream = true;
      if (entry_.is_between_devices) {
        std::swap(trial.source.placement.device, trial.destination.placement.device);
      }
      check_trial(trial);
    }
  }

  /// The host promises aligned elements everywhere but in its own container.
  void check_misaligned() {
    const auto check_side = [this](OperandModel EntryTrial::* side) {
      EntryTrial trial = trial_for({dense(70), dense(70)});
      (trial.*side).placement.misalignment = 1;
      check_trial(trial);
      if (entry_.is_dense_only) return;
      (trial.*side).placement.gap = 1;
      check_trial(trial);
    };
    if (entry_.source_container == "host") check_side(&EntryTrial::source);
    if (entry_.destination_container == "host") check_side(&EntryTrial::destination);
  }

  /// Every sample that fits, and then misfits by themselves. What the entry declines as a dense
  /// copy, it gets again in a trial that it is known to accept.
  void check_values(const EntryTrial& fallback) {
    const std::int64_t count = std::ssize(samples_.fitting);
    if (!check(context_, trial_for({dense(count), dense(count)}),
               Contents::in_order(samples_.fitting))) {
      const std::int64_t room = fallback.source.layout.stored_size();
      for (std::int64_t first = 0; first < count; first += room) {
        check(context_, fallback, Contents::in_order(samples_.fitting, first));
      }
    }

    Random& random = context_.random;
    const EntryTrial short_run = trial_for({dense(131), dense(131)});
    for (const auto& misfits : {samples_.boundary_misfits,
                                random.sample(samples_.misfits, context_.effort(8, 16, 256))}) {
      for (const Sample& misfit : misfits) {
        if (!check_alone(short_run, misfit)) check_alone(fallback, misfit);
      }
    }
  }

  bool check_alone(const EntryTrial& trial, const Sample& misfit) {
    const std::int64_t position = context_.random.below(trial.source.layout.stored_size());
    return check(context_, trial, Contents(samples_.fitting.front()).put(position, misfit));
  }

  Sample any_misfit() { return context_.random.pick(samples_.misfits); }

  Context& context_;
  const Registrations& registrations_;
  RegisteredEntry entry_;
  BufferPlacement source_;
  BufferPlacement destination_;
  EntrySamples samples_;
  std::optional<EntryTrial> accepted_;  ///< The first trial that the entry did not decline.
};

std::string mode_name(xc_mode mode) {
  if (!is_known(mode)) return text("mode-", mode);
  if (mode == XC_MODE_WITH_ROUNDING) return "with-rounding";
  return mode == XC_MODE_ROUND_TO_ODD ? "round-to-odd" : text(Mode{mode});
}

std::string name_of(const RegisteredEntry& entry) {
  return text("entry/", entry.source_dtype, "/", entry.destination_dtype, "/",
              mode_name(entry.mode), "/", entry.source_container, "/", entry.destination_container,
              entry.is_dense_only ? "/dense" : "/strided",
              entry.is_between_devices ? "-between-devices" : "");
}

/// Entries that agree in this are taken to queue their work in the same way.
auto family_of(const RegisteredEntry& entry) {
  return std::tuple(reinterpret_cast<std::uintptr_t>(entry.function), entry.source_container,
                    entry.destination_container, entry.is_between_devices, entry.is_dense_only,
                    entry.source_dtype == entry.destination_dtype, entry.source_dtype.is_builtin(),
                    entry.destination_dtype.is_builtin());
}

}  // namespace

void add_entry_cases(Cases& cases, const Registrations& registrations) {
  std::map<std::string, int> uses;
  // A race takes too long to run one for each of hundreds of casts. The first of a family to run is
  // raced, whichever cases were selected.
  const auto raced =
      std::make_shared<std::set<decltype(family_of(std::declval<RegisteredEntry>()))>>();
  for (const RegisteredEntry& entry : registrations.entries()) {
    std::string name = name_of(entry);
    if (const int use = ++uses[name]; use > 1) name += text("-", use);
    cases.push_back({std::move(name), [registrations, entry, raced](Context& context) {
                       context.reached_backend = true;
                       EntryCheck entry_check(context, registrations, entry);
                       entry_check.run();
                       if (raced->insert(family_of(entry)).second) entry_check.check_order();
                       // Only the copies that work out what to expect can have been staged.
                       context.was_staged = false;
                     }});
  }
}

}  // namespace crosscast::conformance
