// A plugin that takes over checked float32 → float16 in host memory, and gets one thing wrong.
#pragma once

#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "crosscast/abi.h"
#include "crosscast/conformance/reference.hpp"

namespace crosscast::testing {

enum class Fault {
  none,
  truncates,
  misses_range_check,
  writes_past_end,
  writes_source,
  ignores_offset,
  ignores_stride_sign,
  reports_first_in_memory,
  raises_flag,
  loses_device,
  declines,
  crashes,
  hangs
};

class FaultyKernel {
 public:
  FaultyKernel(Fault fault, const xc_copy& copy) : fault_(fault), copy_(copy) {}

  xc_status run() const {
    if (fault_ == Fault::loses_device) return XC_DEVICE_LOST;
    if (fault_ == Fault::declines) return XC_DECLINED;
    if (fault_ == Fault::crashes) std::raise(SIGSEGV);
    if (fault_ == Fault::hangs) ::pause();
    if (fault_ == Fault::raises_flag) std::feraiseexcept(FE_INEXACT);

    std::int64_t count = 1;
    for (std::int64_t axis = 0; axis < layout().rank; ++axis) count *= layout().extents[axis];
    for (std::int64_t position = 0; position < count; ++position) convert_element(position);

    if (fault_ == Fault::writes_past_end) address(*copy_.destination, count - 1)[2] ^= std::byte{1};
    if (fault_ == Fault::writes_source) *address(*copy_.source, 0) ^= std::byte{1};
    return copy_.misfit->index < 0 ? XC_OK : XC_DOES_NOT_FIT;
  }

 private:
  const xc_layout& layout() const { return *copy_.layout; }

  std::int64_t distance(std::int64_t position, const std::int64_t* strides) const {
    std::int64_t sum = 0;
    for (std::int64_t axis = layout().rank; axis-- > 0; position /= layout().extents[axis]) {
      sum += position % layout().extents[axis] * strides[axis];
    }
    return sum;
  }

  std::byte* address(const xc_operand& operand, std::int64_t position) const {
    std::int64_t offset = distance(position, operand.strides);
    // Only for the nearest elements, so that the fault stays inside the suite's guard bytes.
    if (fault_ == Fault::ignores_stride_sign && offset < 0 && offset > -64) offset = -offset;
    if (fault_ == Fault::ignores_offset && offset >= 0) offset -= operand.offset;
    return static_cast<std::byte*>(operand.handle) + operand.offset + offset;
  }

  void convert_element(std::int64_t position) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, address(*copy_.source, position), sizeof bits);
    if (const std::optional<std::uint64_t> result = convert(bits)) {
      std::memcpy(address(*copy_.destination, position), &*result, 2);
      return;
    }

    xc_misfit& misfit = *copy_.misfit;
    const std::int64_t index = layout().index_origin + distance(position, layout().index_strides);
    if (misfit.index < 0 || (index < misfit.index && fault_ != Fault::reports_first_in_memory)) {
      misfit.index = index;
      std::memcpy(misfit.value, &bits, sizeof bits);
    }
  }

  std::optional<std::uint64_t> convert(std::uint32_t bits) const {
    constexpr std::uint32_t digits_that_half_lacks = 0x1FFF;
    constexpr std::uint32_t minus_65520 = 0xC77F'F000;
    if (fault_ == Fault::truncates) bits &= ~digits_that_half_lacks;
    const auto results = conformance::reference_conversion(float32, float16, bits);
    if (fault_ == Fault::misses_range_check && bits == minus_65520) return results.unchecked;
    return results.checked;
  }

  Fault fault_;
  const xc_copy& copy_;
};

template <Fault TheFault>
xc_status faulty_plugin(const xc_host* host, xc_sink* /*sink*/) {
  xc_plugin plugin{};
  plugin.struct_size = sizeof plugin;
  plugin.abi_major = XC_ABI_MAJOR;
  if (const xc_status status = host->register_plugin(host, &plugin); status != XC_OK) return status;

  xc_copy_entry entry{};
  entry.struct_size = sizeof entry;
  entry.source_container = entry.destination_container = XC_CONTAINER_HOST;
  entry.source_dtype = XC_FLOAT32;
  entry.destination_dtype = XC_FLOAT16;
  entry.mode = XC_MODE_CHECKED;
  entry.copy = [](void*, const xc_copy* copy, xc_sink*) {
    return FaultyKernel(TheFault, *copy).run();
  };
  return host->register_copy(host, &entry);
}

}  // namespace crosscast::testing
