#include "crosscast/detail/registrations.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "array/array_state.hpp"
#include "copy/routed_copy.hpp"
#include "runtime/runtime_state.hpp"
#include "stream/stream_state.hpp"

namespace crosscast::detail {
namespace {

const Container& container_of(const Backend& backend, xc_container id) {
  if (id == XC_CONTAINER_HOST) return host_container();
  if (id == XC_CONTAINER_MAPPED_FILE) return mapped_file_container();
  return *std::ranges::find(backend.containers(), id, &Container::id);
}

/// The layout that a routed copy between the same arrays would give the entry.
IterationSpace space_for(const ArrayState& source, const ArrayState& destination, xc_mode mode,
                         const Rounding& rounding) {
  IterationSpace space(destination.shape, Side::count);
  space.set_operand(Side::source, source.strides);
  space.set_operand(Side::destination, destination.strides);
  space.pack(Side::index, 1);
  const bool checks =
      mode != XC_MODE_ROUND_TO_ODD && can_fail(source.dtype, destination.dtype, Mode{mode});
  simplify_for_copy(space, checks || rounding.is_stochastic());
  return space;
}

/// Without a stream, the entry finishes before it returns.
EntryResult call(const Backend& backend, const RegisteredEntry& entry, const Array& source,
                 const Array& destination, StreamState* stream) {
  const Entry& original = backend.entries()[entry.number];
  const ArrayState& from = state_of(source);
  const ArrayState& to = state_of(destination);
  const Container& origin = container_of(backend, original.source_container);
  const Container& target = container_of(backend, original.destination_container);
  const RouteStep step{.kind = RouteStep::Kind::entry,
                       .from = {{from.storage->device().get(), origin}, from.dtype},
                       .to = {{to.storage->device().get(), target}, to.dtype},
                       .from_view = &origin.views.front(),
                       .to_view = &target.views.front(),
                       .entry = &original,
                       .mode = static_cast<xc_mode>(entry.rounded_mode)};

  Misfit misfit;
  const bool has_run =
      run_step(step, from.memory(), to.memory(),
               space_for(from, to, entry.mode == XC_MODE_WITH_ROUNDING ? step.mode : entry.mode,
                         entry.rounding),
               misfit, stream != nullptr ? stream->native() : nullptr, entry.rounding);
  if (stream != nullptr) stream->wait();
  return {.has_declined = !has_run, .misfit = static_cast<const xc_misfit&>(misfit)};
}

}  // namespace

Registrations::Registrations(Runtime runtime, std::string_view backend)
    : runtime_(std::move(runtime)) {
  const std::vector<const Backend*>& running = Access::state(runtime_)->registry().backends();
  const auto found = std::ranges::find(running, backend, &Backend::name);
  if (found != running.end()) backend_ = *found;
}

std::vector<RegisteredEntry> Registrations::entries() const {
  std::vector<RegisteredEntry> entries;
  if (backend_ == nullptr) return entries;
  for (const Entry& entry : backend_->entries()) {
    entries.push_back(
        {.number = entries.size(),
         .source_container = container_of(*backend_, entry.source_container).name,
         .destination_container = container_of(*backend_, entry.destination_container).name,
         .source_dtype = DType(entry.source_dtype),
         .destination_dtype = DType(entry.destination_dtype),
         .mode = entry.mode,
         .is_dense_only = (entry.flags & XC_ENTRY_DENSE_ONLY) != 0,
         .is_between_devices = (entry.flags & XC_ENTRY_BETWEEN_DEVICES) != 0,
         .function = entry.copy});
  }
  return entries;
}

std::vector<DType> Registrations::dtypes() const {
  return backend_ != nullptr ? backend_->dtypes() : std::vector<DType>();
}

std::vector<Device> Registrations::devices() const {
  std::vector<Device> devices;
  if (backend_ == nullptr) return devices;
  for (const auto& device : backend_->devices()) {
    devices.push_back(Access::make<Device>(device->runtime().share(*device)));
  }
  return devices;
}

std::vector<std::string> Registrations::kernel_names() const {
  if (backend_ == nullptr) return {};
  std::set<std::string> names;
  for (const NamedKernel& kernel : backend_->kernels()) {
    if (!kernel.serves_library()) names.insert(kernel.name);
  }
  return {names.begin(), names.end()};
}

const void* Registrations::extension(const char* name) const {
  if (backend_ == nullptr || backend_->plugin().extension == nullptr) return nullptr;
  return backend_->plugin().extension(backend_->plugin().context, name);
}

EntryResult Registrations::run(const RegisteredEntry& entry, const Array& source,
                               const Array& destination, bool on_stream) const {
  if (!on_stream) return call(*backend_, entry, source, destination, nullptr);
  const bool writes_to_host = entry.destination_container == host_container().name ||
                              entry.destination_container == mapped_file_container().name;
  return run_on(Stream((writes_to_host ? source : destination).device()), entry, source,
                destination);
}

EntryResult Registrations::run_on(const Stream& stream, const RegisteredEntry& entry,
                                  const Array& source, const Array& destination) const {
  return call(*backend_, entry, source, destination, &*Access::state(stream));
}

}  // namespace crosscast::detail
