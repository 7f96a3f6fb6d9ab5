#include "expression/dispatch.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "array/array_state.hpp"
#include "backend/sink.hpp"
#include "crosscast/error.hpp"
#include "expression/staging.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

/// The operand whose memory orders the axes: the first output, or else the input that is broadcast
/// least, or else the misfit's index.
int leader_of(std::span<const Operand> operands, const IterationSpace& space) {
  auto leader = static_cast<int>(operands.size());
  std::int64_t fewest_broadcast_axes = max_rank + 1;
  for (int k = 0; k < std::ssize(operands); ++k) {
    if (operands[k].role == Role::stored) return k;
    const std::int64_t broadcast_axes = std::ranges::count(space.strides(k), 0);
    if (operands[k].role == Role::loaded && broadcast_axes < fewest_broadcast_axes) {
      leader = k;
      fewest_broadcast_axes = broadcast_axes;
    }
  }
  return leader;
}

[[noreturn]] void refuse(const DeviceState& host) {
  throw Error(ErrorCode::no_route,
              std::string("no backend can compute this: what a device does not take goes to the "
                          "backend cpu, which ") +
                  (host.has_backend() ? "declined it" : "is not running"));
}

/// Gives nothing if the plugin declines.
std::optional<Misfit> offer(const Request& request, Binding& binding) {
  DeviceState& device = binding.device();
  Sink sink;
  const xc_status status = request.call(binding, &sink);
  const Misfit misfit = binding.take_misfit();
  if (status == XC_DECLINED) return std::nullopt;
  if (status == XC_DOES_NOT_FIT && misfit.found()) return misfit;
  if (status == XC_COMPILE_ERROR && !request.functions.empty()) {
    sink.fail(status, device.name(), "compile " + std::string(request.functions));
  }
  sink.check(status, device.name(), request.action);
  return Misfit();
}

Misfit insist(const Request& request, Binding& binding) {
  const std::optional<Misfit> misfit = offer(request, binding);
  if (!misfit) refuse(binding.device());
  return *misfit;
}

}  // namespace

Dispatch::Dispatch(DeviceState& device, const Dims& shape, std::span<const Operand> operands,
                   bool can_fail, bool is_ordered)
    : device_(device), operands_(operands), space_(shape, static_cast<int>(operands.size()) + 1) {
  const int index = space_.operand_count() - 1;
  for (int k = 0; k < index; ++k) {
    const Operand& operand = operands[k];
    if (operand.array && operand.array->dtype().is_builtin())
      dtypes_.set(operand.array->dtype().id());
    if (operand.is_whole()) continue;
    space_.set_operand(k, operand.array ? operand.array->byte_strides() : operand.index_strides,
                       operand.index_origin);
  }
  // An index that no error will report need not keep axes from merging.
  if (can_fail || is_ordered) space_.pack(index, 1);
  leader_ = is_ordered ? index : leader_of(operands, space_);
  space_.simplify(leader_);
}

std::optional<Misfit> Dispatch::run_in_place(const Request& request) {
  if (!in_place_) {
    in_place_ = bind_in_place(Purpose::run);
    if (!in_place_) return std::nullopt;
    if (offers_memo_) in_place_->offer_memo();
  }
  // A binding outlasts a run, so making it is too early for this.
  for (const Operand& operand : operands_) {
    if (operand.array) state_of(*operand.array).storage->wait_for_other_libraries();
  }
  std::optional<DeviceState::SharedWrite> writing;
  if (device_.container().host_view() == nullptr) writing.emplace(device_);
  return offer(request, *in_place_);
}

Misfit Dispatch::run(const Request& request) {
  if (const std::optional<Misfit> misfit = run_in_place(request)) return *misfit;
  require_fallback();
  device_.runtime().note_staging(
      [&] { return std::string(request.work) + " from " + device_.name() + " to the CPU"; });
  return Staging(device_, operands_, space_, leader_).run([&request](Binding& tile) {
    return insist(request, tile);
  });
}

DeviceState& Dispatch::rehearse(const Request& request) const {
  const std::unique_ptr<Binding> binding = bind_in_place(Purpose::rehearse);
  if (binding && offer(request, *binding)) return device_;
  require_fallback();
  Binding first_tile = Staging(device_, operands_, space_, leader_).bind_without_memory();
  insist(request, first_tile);
  return first_tile.device();
}

std::unique_ptr<Binding> Dispatch::bind_in_place(Purpose purpose) const {
  if (device_.has_backend() && !device_.backend().knows(dtypes_)) return nullptr;
  std::vector<Memory> memory(operands_.size());
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    const std::optional<Array>& array = operands_[k].array;
    if (!array) continue;
    Storage& storage = *state_of(*array).storage;
    const auto& views = storage.memory_space().container->views;
    const auto view = std::ranges::find(views, &device_.container(), &ContainerView::as);
    if (view == views.end()) return nullptr;

    memory[k] = {nullptr, storage.size(), state_of(*array).offset};
    if (purpose == Purpose::run || !storage.is_constant()) {
      memory[k].handle = view->apply(storage.memory_space().device_handle(),
                                     storage.memory_without_waiting().handle);
    }
  }
  return std::make_unique<Binding>(device_, operands_, space_, memory);
}

void Dispatch::require_fallback() const {
  if (&device_ == &device_.runtime().host()) refuse(device_);
}

}  // namespace crosscast::detail
