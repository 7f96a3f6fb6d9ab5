// The one way by which an expression or an algorithm reaches a plugin: it is offered to its
// device, and staged through the CPU if that declines.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "expression/binding.hpp"

namespace crosscast::detail {

/// One function of a plugin, with all its arguments but the operands.
struct Request {
  std::string_view work;       ///< For the log: "a sort".
  std::string_view action;     ///< For an error: "sort".
  std::string_view functions;  ///< The names of those that may fail to compile.
  /// Gives XC_DECLINED if the plugin lacks the function. When staged, it is called for each tile,
  /// in the order of the leading operand's memory.
  std::function<xc_status(Binding& binding, xc_sink* sink)> call;
};

/// Operands over a simplified space, ready for any number of requests, one at a time.
class Dispatch {
 public:
  /// Requires a shape that is not empty, and operands that outlive this. `can_fail` says whether a
  /// misfit's index may be needed, and `is_ordered` whether the axes must keep their order.
  Dispatch(DeviceState& device, const Dims& shape, std::span<const Operand> operands,
           bool can_fail = false, bool is_ordered = false);

  /// Says that the work has these dtypes too, beside those of its operands.
  void add_dtypes(const DTypeSet& dtypes) { dtypes_ |= dtypes; }
  /// Lets the device's plugin keep its work from one run to the next.
  void offer_memo() { offers_memo_ = true; }

  /// Throws Error if no backend takes it.
  Misfit run(const Request& request);
  /// Stages nothing, and gives nothing if the device declines.
  std::optional<Misfit> run_in_place(const Request& request);

  /// Finds who would take a request that touches no element, and makes it there once.
  DeviceState& rehearse(const Request& request) const;

 private:
  enum class Purpose { run, rehearse };

  /// Null unless the device's plugin can take every array where it is.
  std::unique_ptr<Binding> bind_in_place(Purpose purpose) const;
  /// The CPU takes what another device does not. Throws Error if the device is the CPU.
  void require_fallback() const;

  DeviceState& device_;
  std::span<const Operand> operands_;
  IterationSpace space_;
  int leader_;
  DTypeSet dtypes_;
  bool offers_memo_ = false;
  std::unique_ptr<Binding> in_place_;
};

}  // namespace crosscast::detail
