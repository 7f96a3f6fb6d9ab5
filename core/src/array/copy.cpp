#include "crosscast/copy.hpp"

#include <algorithm>
#include <ostream>
#include <sstream>

#include "array/assignment.hpp"
#include "array/host_copy.hpp"
#include "crosscast/error.hpp"

namespace crosscast {

using detail::state_of;

namespace {

/// "cuda:0 float32"
std::string describe_end(const Array& array) {
  return array.device().name() + " " + std::string(array.dtype().name());
}

/// `planned` holds no short vectors.
bool has_same_end(const detail::ArrayState& array, const detail::ArrayState& planned) {
  return (array.has_lanes ? array.dtype.lane_dtype() : array.dtype) == planned.dtype &&
         array.storage->device() == planned.storage->device();
}

bool is_laid_out_alike(const detail::ArrayState& array, const detail::ArrayState& planned) {
  return !array.has_lanes && array.storage->memory_space() == planned.storage->memory_space() &&
         array.shape == planned.shape && array.strides == planned.strides;
}

bool try_host_copy(const detail::PlanState& plan, const detail::ArrayState& source,
                   const detail::ArrayState& destination) {
  return plan.rounding.id() == XC_ROUNDING_DEFAULT &&
         detail::try_host_copy(source, destination, plan.options, plan.assignment.first_route());
}

}  // namespace

void copy(const Array& source, const Array& destination, const CopyOptions& options) {
  if (detail::try_host_copy(state_of(source), state_of(destination), options)) return;
  copy_rounded(source, destination, {}, options);
}

void copy_rounded(const Array& source, const Array& destination, const Rounding& rounding,
                  const CopyOptions& options) {
  if (state_of(source).has_lanes || state_of(destination).has_lanes) {
    return copy_rounded(detail::lanes_to_copy(source, destination), destination.as_lanes(),
                        rounding, options);
  }
  const detail::ArrayState& from = state_of(source);
  const detail::ArrayState& to = state_of(destination);
  detail::Assignment(from, to, options, rounding).run(from, to);
}

Plan::Plan(const Array& source, const Array& destination, const CopyOptions& options)
    : Plan(source, destination, options, {}) {}

Plan::Plan(const Array& source, const Array& destination, const CopyOptions& options,
           const Rounding& rounding)
    : state_(std::make_shared<detail::PlanState>(source, destination, options, rounding)) {}

void Plan::run() const {
  if (!try_host_copy(*state_, state_of(state_->source), state_of(state_->destination)))
    state_->run();
}

void Plan::run(const Array& source, const Array& destination) const {
  const detail::ArrayState& from = state_of(source);
  const detail::ArrayState& to = state_of(destination);
  const detail::ArrayState& planned_from = state_of(state_->source);
  const detail::ArrayState& planned_to = state_of(state_->destination);
  if (!has_same_end(from, planned_from) || !has_same_end(to, planned_to)) {
    throw Error(ErrorCode::invalid_argument, "a plan from " + describe_end(state_->source) +
                                                 " to " + describe_end(state_->destination) +
                                                 " cannot copy " + describe_end(source) + " to " +
                                                 describe_end(destination));
  }
  const detail::Assignment& planned = state_->assignment;
  if (try_host_copy(*state_, from, to)) return;
  const bool plan_holds = is_laid_out_alike(from, planned_from) &&
                          is_laid_out_alike(to, planned_to) && to.writable &&
                          overlap_of(from, to) == planned.overlap();
  plan_holds ? planned.run(from, to)
             : copy_rounded(source, destination, state_->rounding, state_->options);
}

bool Plan::is_staged() const {
  return std::ranges::any_of(state_->assignment.routes(), &detail::Route::is_staged);
}

std::vector<std::string> Plan::steps() const {
  std::vector<std::string> lines;
  for (const detail::Route* route : state_->assignment.routes()) {
    if (!lines.empty()) lines.back() += ", into a temporary array";
    for (std::string& line : route->describe()) lines.push_back(std::move(line));
  }
  return lines;
}

std::string to_string(const Plan& plan) {
  const detail::PlanState& state = *detail::Access::state(plan);
  const std::vector<std::string> steps = plan.steps();
  std::ostringstream text;
  text << describe_end(state.source) << " -> " << describe_end(state.destination) << ", "
       << state.options.mode;
  if (state.rounding != Rounding()) text << ", rounding " << state.rounding;
  text << ": ";
  if (steps.empty()) {
    text << "nothing to do";
  } else {
    text << (plan.is_staged() ? "staged" : "direct");
  }
  for (std::size_t k = 0; k < steps.size(); ++k) text << "\n  " << k + 1 << ". " << steps[k];
  return text.str();
}

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << to_string(plan); }

}  // namespace crosscast
