#include "algorithms/flat_scan.hpp"

#include <cstring>
#include <vector>

namespace crosscast::detail {
namespace {

using Role = Operand::Role;

/// Scans a whole array in one call, or its tiles in order, with a carry from each to the next.
class Scanner {
 public:
  Scanner(const Array& source, const Combiner& combiner, const void* initial)
      : count_(source.size()),
        size_(source.dtype().size()),
        combiner_(combiner.kind),
        function_(abi_of(combiner.function, device_state_of(source))),
        is_exclusive_(initial != nullptr),
        has_carry_(is_exclusive_),
        pair_(2 * size_) {
    if (is_exclusive_) std::memcpy(carry(), initial, size_);
  }

  xc_status operator()(Binding& binding, xc_sink* sink) {
    const xc_expressions& plugin = binding.plugin();
    if (plugin.scan == nullptr) return XC_DECLINED;
    const xc_operand from = binding.without_strides(0);
    const xc_operand to = binding.without_strides(1);
    const std::int64_t count = binding.size();
    const void* initial = is_exclusive_ ? carry() : nullptr;
    if (count == count_) return scan(plugin, from, to, count, initial, sink);

    // A tile is in buffers on the host. An inclusive scan takes the carry into its first element.
    const auto element = [this](const xc_operand& buffer, std::int64_t position) {
      return static_cast<std::byte*>(buffer.handle) + buffer.offset + position * size_;
    };
    if (has_carry_ && !is_exclusive_) {
      if (const xc_status status = add_to_carry(plugin, from, element(from, 0), sink))
        return status;
      std::memcpy(element(from, 0), carry(), size_);
    }
    if (const xc_status status = scan(plugin, from, to, count, initial, sink)) return status;
    std::memcpy(carry(), element(to, count - 1), size_);
    has_carry_ = true;
    return is_exclusive_ ? add_to_carry(plugin, from, element(from, count - 1), sink) : XC_OK;
  }

 private:
  std::byte* carry() { return pair_.data(); }

  xc_status scan(const xc_expressions& plugin, const xc_operand& from, const xc_operand& to,
                 std::int64_t count, const void* initial, xc_sink* sink) const {
    const xc_scan scan{.struct_size = sizeof(xc_scan),
                       .device = from.device,
                       .count = count,
                       .source = &from,
                       .destination = &to,
                       .combiner = combiner_,
                       .function = function_,
                       .initial = initial};
    return plugin.scan(plugin.context, &scan, sink);
  }

  /// Only the plugin can combine two values, which it does in a scan of both.
  xc_status add_to_carry(const xc_expressions& plugin, xc_operand pair, const std::byte* value,
                         xc_sink* sink) {
    std::memcpy(&pair_[size_], value, size_);
    pair.handle = pair_.data();
    pair.offset = 0;
    pair.size = 2 * size_;
    const xc_status status = scan(plugin, pair, pair, 2, nullptr, sink);
    std::memcpy(carry(), &pair_[size_], size_);
    return status;
  }

  std::int64_t count_;
  std::int64_t size_;
  xc_combiner combiner_;
  const xc_function* function_;
  bool is_exclusive_;
  bool has_carry_;
  std::vector<std::byte> pair_;  ///< The carry, and room for a value after it.
};

}  // namespace

void run_scan(const Array& source, const Array& destination, const Combiner& combiner,
              const void* initial) {
  const std::vector<Operand> operands{{Role::loaded, source}, {Role::stored, destination}};
  Dispatch(device_state_of(source), source.shape(), operands)
      .run({"a scan", "scan", name_of(combiner.function), Scanner(source, combiner, initial)});
}

}  // namespace crosscast::detail
