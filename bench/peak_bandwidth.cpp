// The plainest loops over memory, in every form that may be the fastest on some machine.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peak_bandwidth.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace peak_bandwidth::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Follows `runs` equal parts of the memory at once, a few cache lines of each in turn.
template <bool Reads, bool Writes, bool Streams>
std::uint8_t sweep(const std::uint8_t* source, std::uint8_t* destination, std::int64_t size,
                   std::int64_t runs, std::int64_t ahead) {
  constexpr std::int64_t turn = 256;
  const hn::ScalableTag<std::uint8_t> bytes;
  auto seen = hn::Iota(bytes, 0);  // Equal bytes would make the loop a call of memset.
  for (std::int64_t done = 0; done < size / runs; done += turn) {
    for (std::int64_t start = done; start < size; start += size / runs) {
      for (std::int64_t at = start; ahead > 0 && at < start + turn; at += 64) {
        if (Reads) __builtin_prefetch(source + at + ahead);
        if (Writes && !Streams) __builtin_prefetch(destination + at + ahead, 1);
      }
      for (std::int64_t at = start; at < start + turn;
           at += static_cast<std::int64_t>(hn::Lanes(bytes))) {
        if (Reads)
          seen =
              Writes ? hn::Load(bytes, source + at) : hn::Xor(seen, hn::Load(bytes, source + at));
        if (Writes)
          Streams ? hn::Stream(seen, bytes, destination + at)
                  : hn::Store(seen, bytes, destination + at);
      }
    }
  }
  hwy::FlushStream();
  return hn::GetLane(seen);
}

std::uint8_t run(const std::uint8_t* source, std::uint8_t* destination, std::int64_t size,
                 std::int64_t runs, std::int64_t ahead, bool streams) {
  auto* loop = sweep<true, false, false>;
  if (source == nullptr) {
    loop = streams ? sweep<false, true, true> : sweep<false, true, false>;
  } else if (destination != nullptr) {
    loop = streams ? sweep<true, true, true> : sweep<true, true, false>;
  }
  return loop(source, destination, size, runs, ahead);
}

}  // namespace peak_bandwidth::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peak_bandwidth {

HWY_EXPORT(run);

/// Reads, writes or copies, as one of the two aligned pointers may be null. `size` is a multiple of
/// 256 * `runs`, and `ahead` is how far to prefetch.
extern "C" __attribute__((visibility("default"))) const char* bench_sweep(
    const std::uint8_t* source, std::uint8_t* destination, std::int64_t size, std::int64_t runs,
    std::int64_t ahead, std::int64_t streams) {
  const volatile std::uint8_t seen =
      HWY_DYNAMIC_DISPATCH(run)(source, destination, size, runs, ahead, streams != 0);
  static_cast<void>(seen);
  return nullptr;
}

}  // namespace peak_bandwidth
#endif
