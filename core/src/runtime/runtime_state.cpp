#include "runtime/runtime_state.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "crosscast/error.hpp"
#include "runtime/backend_list.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

using State = BackendStatus::State;

std::string chosen_device(const Config& config) {
  const char* from_environment = std::getenv("CROSSCAST_DEVICE");
  if (from_environment != nullptr && *from_environment != '\0') return from_environment;
  return config.default_device.empty() ? "cpu" : config.default_device;
}

DeviceInfo bare_host_info() {
  DeviceInfo info;
  info.name = info.backend = "cpu";
  info.description = "host memory, without the CPU plugin";
  return info;
}

std::string describe(const BackendStatus& status) {
  const std::string backend = "the backend " + status.name;
  if (status.state == State::disabled) return backend + " is disabled";
  const std::string file = status.path.empty() ? "" : " (" + status.path.string() + ")";
  return backend + file + " did not start: " + status.reason;
}

}  // namespace

RuntimeState::Slot::Slot(BackendConfig settings)
    : config(std::move(settings)),
      status{config.name, {}, config.enabled ? State::not_started : State::disabled, {}} {}

RuntimeState::RuntimeState(const Config& config)
    : loader_(config),
      log_(config.log),
      default_device_(chosen_device(config)),
      bare_host_(*this, nullptr, 0, bare_host_info(), {&host_container()}, nullptr),
      registry_(registries_.emplace_back(std::make_unique<Registry>()).get()) {
  for (BackendConfig& backend : list_backends(config, loader_)) {
    slots_.emplace_back(std::move(backend));
  }
  for (Slot& slot : slots_) {
    if (slot.config.enabled && slot.config.required) require(slot);
  }
}

const Backend* RuntimeState::start(Slot& slot) {
  const std::scoped_lock lock(slot.mutex);
  if (slot.status.state != State::not_started) return slot.backend.get();
  try {
    xc_plugin_init init = slot.config.entry;
    if (init == nullptr) {
      slot.status.path = loader_.locate(slot.config);
      init = Loader::load(slot.status.path);
    }
    auto backend = std::make_unique<Backend>(
        slot.config, init, Backend::Environment{*this, counters_, log_, next_container_});
    publish(*backend);
    slot.backend = std::move(backend);
    slot.status.state = State::running;
  } catch (const Error& error) {
    slot.status.reason = error.what();
    slot.status.state = State::failed;
    warn(describe(slot.status));
  }
  return slot.backend.get();
}

const Backend& RuntimeState::require(Slot& slot) {
  if (const Backend* backend = start(slot)) return *backend;
  throw Error(ErrorCode::unavailable, describe(slot.status));  // The status is final by now.
}

void RuntimeState::publish(const Backend& backend) {
  const std::scoped_lock lock(publish_mutex_);
  auto next = std::make_unique<Registry>(registry(), backend);
  const BriefLock brief;
  registry_.store(registries_.emplace_back(std::move(next)).get(), std::memory_order_release);
}

DeviceState& RuntimeState::keep(std::unique_ptr<DeviceState> device) {
  const BriefLock lock;
  return *adopted_.emplace_back(std::move(device));
}

void RuntimeState::release_idle_memory() {
  std::vector<DeviceState*> devices{&bare_host_};
  for (const Backend* backend : registry().backends()) {
    for (const auto& device : backend->devices()) devices.push_back(device.get());
  }
  {
    const BriefLock lock;
    for (const auto& device : adopted_) devices.push_back(device.get());
  }
  for (DeviceState* device : devices) device->release_idle_memory();
}

void RuntimeState::start_if_present(std::string_view name) {
  for (Slot& slot : slots_) {
    if (slot.config.name == name) start(slot);
  }
}

std::vector<const Backend*> RuntimeState::start_all() {
  std::vector<const Backend*> running;
  for (Slot& slot : slots_) {
    if (const Backend* backend = start(slot)) running.push_back(backend);
  }
  return running;
}

std::vector<const Backend*> RuntimeState::running() const {
  const std::vector<const Backend*>& started = registry().backends();
  std::vector<const Backend*> running;
  for (const Slot& slot : slots_) {
    const auto found = std::ranges::find(started, slot.config.name, &Backend::name);
    if (found != started.end()) running.push_back(*found);
  }
  return running;
}

std::vector<BackendStatus> RuntimeState::statuses() const {
  std::vector<BackendStatus> statuses;
  for (const Slot& slot : slots_) {
    const std::scoped_lock lock(slot.mutex);
    statuses.push_back(slot.status);
  }
  return statuses;
}

std::vector<std::string> RuntimeState::known_backends() const {
  std::vector<std::string> names(own_backends.begin(), own_backends.end());
  for (const Slot& slot : slots_) names.push_back(slot.config.name);
  return names;
}

void RuntimeState::warn_once(const std::string& message) {
  const bool is_new = [&] {
    const BriefLock lock;
    return warnings_.insert(message).second;
  }();
  if (is_new) warn(message);
}

RuntimeState::Slot& RuntimeState::slot_named(std::string_view name) {
  std::vector<std::string> known{"auto"};
  for (Slot& slot : slots_) {
    if (slot.config.name == name) return slot;
    known.push_back(slot.config.name);
  }
  if (is_own_backend(name)) {
    throw Error(ErrorCode::unavailable,
                "the backend " + std::string(name) +
                    " is not installed, or not among the config's backends");
  }
  throw Error(ErrorCode::unavailable, unknown_name("device", name, known));
}

DeviceState& RuntimeState::host() {
  if (DeviceState* known = host_.load(std::memory_order_acquire)) return *known;
  const Backend* cpu = start(slot_named("cpu"));
  const bool has_host =
      cpu != nullptr && !cpu->devices().empty() && cpu->devices()[0]->container().is_builtin();
  DeviceState& host = has_host ? *cpu->devices()[0] : bare_host_;
  host_.store(&host, std::memory_order_release);
  return host;
}

DeviceState& RuntimeState::best_device() {
  std::vector<Slot*> by_priority;
  by_priority.reserve(slots_.size());
  for (Slot& slot : slots_) by_priority.push_back(&slot);
  std::ranges::stable_sort(by_priority, std::greater(),
                           [](const Slot* slot) { return slot->config.priority; });
  for (Slot* slot : by_priority) {
    const Backend* backend = start(*slot);
    if (backend == nullptr) continue;
    for (const auto& device : backend->devices()) {
      if (!device->info().is_accelerator) continue;
      try {
        if (!device->container().is_builtin()) device->handle();  // Its plugin may refuse it.
      } catch (const Error& error) {
        warn_once(error.what());
        if (error.code() == ErrorCode::unavailable) continue;
      }
      return *device;
    }
  }
  return host();
}

DeviceState& RuntimeState::device(std::string_view name) {
  const std::string key = lower_case(name);
  if (key == "auto") return best_device();
  if (key == "cpu") return host();

  const std::size_t colon = key.find(':');
  std::size_t index = 0;
  if (colon != std::string::npos) {
    const char* end = key.data() + key.size();
    const auto parsed = std::from_chars(key.data() + colon + 1, end, index);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      throw Error(ErrorCode::invalid_argument,
                  quote(name) + R"( is no device name; write one like "cuda" or "cuda:1")");
    }
  }
  const Backend& backend = require(slot_named(key.substr(0, colon)));
  if (index >= backend.devices().size()) {
    throw Error(ErrorCode::unavailable, "there is no device " + key + ": the backend " +
                                            backend.name() + " has " +
                                            std::to_string(backend.devices().size()));
  }
  return *backend.devices()[index];
}

const Route& RuntimeState::route_among_all_backends(const RouteKey& key) {
  start_all();
  if (const Route& route = registry().route(key); route.exists()) return route;

  std::vector<std::string> reasons{describe_missing_route(key)};
  RouteKey relaxed = key;
  relaxed.allow_staging = true;
  if (const Route& staged = registry().route(relaxed); staged.exists()) {
    reasons.push_back("staging is not allowed, and the route would be: " +
                      join(staged.describe(), ", then "));
  } else {
    for (const BackendStatus& status : statuses()) {
      if (status.state != State::running) reasons.push_back(describe(status));
    }
  }
  throw Error(ErrorCode::no_route, join(reasons, "; "));
}

}  // namespace crosscast::detail
