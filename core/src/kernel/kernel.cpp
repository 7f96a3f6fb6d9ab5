// Finding the versions of a named kernel, and choosing among them.
#include "crosscast/kernel.hpp"

#include <algorithm>
#include <numeric>
#include <ostream>
#include <set>
#include <tuple>

#include "array/array_state.hpp"
#include "crosscast/error.hpp"
#include "kernel/launch.hpp"
#include "runtime/runtime_state.hpp"
#include "values/names.hpp"

namespace crosscast {
namespace detail {

struct KernelState {
  std::string name;
  std::vector<KernelVersion> versions;
  std::vector<const NamedKernel*> kernels;  ///< One for each version.
};

namespace {

/// A kernel, and a device that can run it.
struct Offer {
  const Backend* backend;
  const NamedKernel* kernel;
  DeviceState* device;
};

/// Any plugin can work on host memory, but only a device's own knows the device's.
std::vector<Offer> offers_on(DeviceState& device) {
  std::vector<Offer> offers;
  for (const Backend* backend : device.runtime().running()) {
    for (const NamedKernel& kernel : backend->kernels()) {
      if (kernel.container == device.container().id) offers.push_back({backend, &kernel, &device});
    }
  }
  return offers;
}

/// A kernel for host memory runs on the CPU, unless its plugin has a device that works there.
std::vector<Offer> offers_in(RuntimeState& runtime) {
  std::vector<Offer> offers;
  for (const Backend* backend : runtime.start_all()) {
    for (const NamedKernel& kernel : backend->kernels()) {
      const std::size_t before = offers.size();
      for (const auto& device : backend->devices()) {
        if (device->container().id != kernel.container) continue;
        offers.push_back({backend, &kernel, device.get()});
      }
      if (offers.size() == before) offers.push_back({backend, &kernel, &runtime.host()});
    }
  }
  return offers;
}

/// The greater is the better. Like `auto`, it prefers the CPU to a device that is no accelerator.
auto merit(const Offer& offer) {
  const bool is_accelerator = offer.device->info().is_accelerator;
  const bool is_the_cpu = !is_accelerator && offer.device->container().is_builtin();
  return std::tuple(is_accelerator, offer.backend->priority(), is_the_cpu);
}

std::vector<std::string> names_in(const std::vector<Offer>& offers) {
  std::set<std::string> names;
  for (const Offer& offer : offers) {
    if (!offer.kernel->serves_library()) names.insert(offer.kernel->name);
  }
  return {names.begin(), names.end()};
}

std::vector<KernelParameter> published(const std::vector<NamedKernel::Parameter>& parameters) {
  std::vector<KernelParameter> list;
  list.reserve(parameters.size());
  for (const auto& [name, dtype, shape] : parameters) {
    list.push_back({name, dtype, shape ? shape->describe() : ""});
  }
  return list;
}

/// Null if no offer has the name.
std::shared_ptr<const KernelState> find_versions(std::vector<Offer> offers, std::string_view name) {
  const std::string key = lower_case(name);
  std::erase_if(offers, [&key](const Offer& offer) { return offer.kernel->name != key; });
  if (offers.empty()) return nullptr;
  std::ranges::stable_sort(offers, std::greater(), merit);

  auto state = std::make_shared<KernelState>();
  state->name = key;
  for (const auto& [backend, kernel, device] : offers) {
    state->kernels.push_back(kernel);
    state->versions.push_back(
        {Access::make<Device>(device->runtime().share(*device)),
         {published(kernel->inputs), published(kernel->outputs), published(kernel->scalars)}});
  }
  return state;
}

/// `where` starts the error's message.
std::shared_ptr<const KernelState> require_versions(const std::vector<Offer>& offers,
                                                    std::string_view name,
                                                    const std::string& where) {
  if (auto state = find_versions(offers, name)) return state;
  throw Error(ErrorCode::unavailable, where + unknown_name("kernel", name, names_in(offers)));
}

std::vector<Offer> all_offers_on(DeviceState& device) {
  if (device.container().is_builtin()) device.runtime().start_all();
  return offers_on(device);
}

/// The versions' numbers. Results that belong on a device are best made there.
std::vector<std::size_t> order_to_try(const KernelState& kernel, std::span<const Array> outputs) {
  std::vector<std::size_t> order(kernel.versions.size());
  std::iota(order.begin(), order.end(), 0);
  if (outputs.empty()) return order;
  const DeviceState* home = state_of(outputs.front()).storage->memory_space().device;
  std::ranges::stable_partition(
      order, [&](std::size_t k) { return &*Access::state(kernel.versions[k].device) == home; });
  return order;
}

/// Says why no version ran: those that take the arguments declined, or else there are none.
[[noreturn]] void throw_refusal(const KernelState& kernel, const KernelArguments& arguments) {
  std::vector<std::string> decliners;
  std::vector<std::string> signatures;
  std::optional<Mismatch> closest;
  for (std::size_t k = 0; k < kernel.versions.size(); ++k) {
    const auto& [device, signature] = kernel.versions[k];
    const std::optional<Mismatch> mismatch = find_mismatch(*kernel.kernels[k], arguments);
    if (!mismatch) {
      decliners.push_back(device.name());
    } else if (!closest || mismatch->kind > closest->kind) {
      closest = mismatch;
    }
    const std::string text = to_string(signature);
    if (std::ranges::count(signatures, text) == 0) signatures.push_back(text);
  }
  const std::string lead = "cannot call " + kernel.name + ": ";
  if (decliners.empty() && closest) {
    throw Error(ErrorCode::invalid_argument,
                lead + closest->reason + "; its signature is " + join(signatures, " or "));
  }
  throw Error(ErrorCode::no_route, lead + "each version that takes these arguments declined (on " +
                                       join(decliners) + "); try_call allows for that");
}

bool has_dtypes(const std::vector<KernelParameter>& parameters, const std::vector<DType>& dtypes) {
  return std::ranges::equal(parameters, dtypes, {}, &KernelParameter::dtype);
}

void describe(const std::vector<KernelParameter>& parameters, bool are_arrays,
              std::vector<std::string>& texts) {
  for (const auto& [name, dtype, shape] : parameters) {
    const bool takes_any_shape = are_arrays && shape.empty();
    texts.push_back(name + ": " + std::string(dtype.name()) + (takes_any_shape ? "[*]" : shape));
  }
}

}  // namespace
}  // namespace detail

using detail::Access;

Kernel::Kernel(const Runtime& runtime, std::string_view name)
    : Kernel(detail::require_versions(detail::offers_in(*Access::state(runtime)), name, "")) {}

Kernel::Kernel(const Device& device, std::string_view name)
    : Kernel(detail::require_versions(detail::all_offers_on(*Access::state(device)), name,
                                      device.name() + ": ")) {}

const std::string& Kernel::name() const { return state_->name; }

const std::vector<KernelVersion>& Kernel::versions() const { return state_->versions; }

bool Kernel::accepts(const std::vector<DType>& inputs, const std::vector<DType>& outputs) const {
  return std::ranges::any_of(versions(), [&](const KernelVersion& version) {
    return detail::has_dtypes(version.signature.inputs, inputs) &&
           detail::has_dtypes(version.signature.outputs, outputs);
  });
}

Device Kernel::call(const std::vector<Array>& inputs, const std::vector<Array>& outputs,
                    const std::vector<Scalar>& scalars) const {
  if (const std::optional<Device> device = try_call(inputs, outputs, scalars)) return *device;
  detail::throw_refusal(*state_, {inputs, outputs, scalars});
}

std::optional<Device> Kernel::try_call(const std::vector<Array>& inputs,
                                       const std::vector<Array>& outputs,
                                       const std::vector<Scalar>& scalars) const {
  const detail::KernelArguments arguments{inputs, outputs, scalars};
  for (const std::size_t k : detail::order_to_try(*state_, outputs)) {
    const detail::NamedKernel& kernel = *state_->kernels[k];
    const Device& device = versions()[k].device;
    if (!find_mismatch(kernel, arguments) && launch(kernel, device, arguments)) return device;
  }
  return std::nullopt;
}

std::optional<Kernel> find_kernel(const Device& device, std::string_view name) {
  auto state = detail::find_versions(detail::offers_on(*Access::state(device)), name);
  if (state == nullptr) return std::nullopt;
  return Access::make<Kernel>(std::move(state));
}

std::vector<std::string> kernel_names(const Device& device) {
  return detail::names_in(detail::offers_on(*Access::state(device)));
}

std::string to_string(const KernelSignature& signature) {
  std::vector<std::string> taken;
  std::vector<std::string> given;
  detail::describe(signature.inputs, /*are_arrays=*/true, taken);
  detail::describe(signature.scalars, /*are_arrays=*/false, taken);
  detail::describe(signature.outputs, /*are_arrays=*/true, given);
  return '(' + detail::join(taken) + ") -> (" + detail::join(given) + ')';
}

std::ostream& operator<<(std::ostream& out, const KernelSignature& signature) {
  return out << to_string(signature);
}

}  // namespace crosscast
