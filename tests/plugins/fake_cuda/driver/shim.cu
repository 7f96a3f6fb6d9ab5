// As much of CUDA C++ as the kernels use, for the host's compiler. It follows kernel_interface.hpp.

namespace fake_cuda {

static ThreadState state;

// The linker marks the two ends of this section, which is never empty.
#define __shared__ __attribute__((section("shared_memory"))) static
__attribute__((used)) __shared__ char shared_anchor;
extern "C" char __start_shared_memory[], __stop_shared_memory[];

template <class To, class From>
static To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

// ---- Calling a kernel whose parameters only the compiler knows ----

template <class T>
constexpr bool is_pointer = false;
template <class T>
constexpr bool is_pointer<T*> = true;

template <class T>
static T take(void* const*& arguments) {
  return *static_cast<T*>(*arguments++);
}

template <auto kernel, class Signature>
struct Call;

template <auto kernel, class... Ts>
struct Call<kernel, void(Ts...)> {
  // It is a constructor because braces evaluate their arguments in order.
  explicit Call(Ts... arguments) { kernel(arguments...); }
  static void run(void* const* arguments) { Call{take<Ts>(arguments)...}; }

  static constexpr Parameter parameters[] = {{sizeof(Ts), alignof(Ts), is_pointer<Ts>}..., {}};
  static constexpr KernelEntry entry(unsigned long bound) {
    return {
        run, parameters, sizeof...(Ts), bound, &state, __start_shared_memory, __stop_shared_memory};
  }
};

#define FAKE_DRIVER_EXPORT(kernel, bound)                                                         \
  extern "C" __attribute__((visibility("default"))) const fake_cuda::KernelEntry entry_##kernel = \
      fake_cuda::Call<kernel, decltype(kernel)>::entry(bound);

// ---- The formats of PTX's cvt, from the description of that instruction ----

struct Format {
  int width;
  int fraction_bits;
  int lowest_exponent;  // Of a normal number.
  unsigned largest;     // The code of the largest finite value.
};
constexpr Format f16{16, 10, -14, 0x7BFF};
constexpr Format bf16{16, 7, -126, 0x7F7F};
constexpr Format e4m3{8, 3, -6, 0x7E};
constexpr Format e5m2{8, 2, -14, 0x7B};

static double two_to_the(int exponent) { return bits_as<double>((exponent + 1023L) << 52); }

// To nearest even. A larger magnitude than `ceiling` becomes that, and a NaN is all ones.
__attribute__((noinline)) static unsigned encode(float x, Format format, unsigned ceiling) {
  const unsigned sign_bit = 1U << (format.width - 1);
  if (x != x) return sign_bit - 1;
  const unsigned bits = bits_as<unsigned>(x);
  int exponent = static_cast<int>(bits >> 23 & 0xFF) - 127;
  if (exponent < format.lowest_exponent) exponent = format.lowest_exponent;
  const double steps = __builtin_fabs(x) * two_to_the(format.fraction_bits - exponent);
  const double below = (exponent - format.lowest_exponent) << format.fraction_bits;
  const double code = below + ((steps + 0x1p52) - 0x1p52);
  return (bits >> 31) * sign_bit | (code < ceiling ? static_cast<unsigned>(code) : ceiling);
}

// Only for the formats that the kernels widen, of which f16 alone has an infinity.
__attribute__((noinline)) static float decode(unsigned code, Format format) {
  const unsigned magnitude = code & ((1U << (format.width - 1)) - 1);
  const int field = magnitude >> format.fraction_bits;
  const int binade = field > 0 ? field - 1 : 0;
  float x = (magnitude - (binade << format.fraction_bits)) *
            two_to_the(binade + format.lowest_exponent - format.fraction_bits);
  if (magnitude > format.largest) {
    if (format.width == 8 || magnitude > format.largest + 1) return bits_as<float>(0x7FFFFFFF);
    x = __builtin_inff();
  }
  return magnitude == code ? x : -x;
}

// Each asm statement becomes a call to the function that is named after its instruction.

static void cvt_f32_f16(float& d, unsigned short a) { d = decode(a, f16); }
static void cvt_rn_f16_f32(unsigned short& d, float a) { d = encode(a, f16, f16.largest + 1); }
static void cvt_rn_f16x2_f32(unsigned& d, float a, float b) {
  d = encode(a, f16, f16.largest + 1) << 16 | encode(b, f16, f16.largest + 1);
}
static void cvt_rn_bf16x2_f32(unsigned& d, float a, float b) {
  d = encode(a, bf16, bf16.largest + 1) << 16 | encode(b, bf16, bf16.largest + 1);
}
static void cvt_rn_satfinite_e4m3x2_f32(unsigned short& d, float a, float b) {
  d = encode(a, e4m3, e4m3.largest) << 8 | encode(b, e4m3, e4m3.largest);
}
static void cvt_rn_satfinite_e5m2x2_f32(unsigned short& d, float a, float b) {
  d = encode(a, e5m2, e5m2.largest) << 8 | encode(b, e5m2, e5m2.largest);
}
static void cvt_rn_f16x2_e4m3x2(unsigned& d, unsigned short a) {
  d = encode(decode(a >> 8, e4m3), f16, f16.largest) << 16 |
      encode(decode(a & 0xFF, e4m3), f16, f16.largest);
}

}  // namespace fake_cuda

// ---- The language ----

#define __global__
#define __device__
#define __launch_bounds__(...)
#define __forceinline__ inline

#define threadIdx fake_cuda::state.thread
#define blockIdx fake_cuda::state.block
#define blockDim fake_cuda::state.block_size
#define gridDim fake_cuda::state.grid_size
#define __syncthreads() fake_cuda::state.barrier()
#define __syncwarp() fake_cuda::state.ballot(false)
#define __ballot_sync(all_threads, vote) fake_cuda::state.ballot(vote)

#define __uint_as_float fake_cuda::bits_as<float, unsigned>
#define __float_as_uint fake_cuda::bits_as<unsigned, float>
#define __longlong_as_double fake_cuda::bits_as<double, long long>
#define __double_as_longlong fake_cuda::bits_as<long long, double>

static unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long>(a) * b >> 32; }
static int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }

// One thread runs at a time, and only a barrier interrupts it.
static unsigned atomicMin(unsigned* address, unsigned value) {
  const unsigned old = *address;
  if (value < old) *address = value;
  return old;
}

static unsigned atomicAdd(unsigned* address, unsigned value) { return (*address += value) - value; }
