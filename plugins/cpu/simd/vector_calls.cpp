// It uses no inline function, since the linker could give this file's build of one to other files.
#include "simd/vector_calls.hpp"

namespace crosscast::cpu {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t width = 64;
#elif defined(__AVX__)
constexpr std::size_t width = 32;
#else
constexpr std::size_t width = 16;
#endif

template <class T>
struct Register {
  using Type [[gnu::vector_size(width)]] = T;

  static Type load(const T* elements) {
    Type vector;
    __builtin_memcpy(&vector, elements, width);
    return vector;
  }
};

}  // namespace

template <std::size_t Bytes, class T, class... Arguments>
void call_on_vectors(VectorFunction function, std::int64_t count, T* results,
                     const Arguments*... arguments) {
  using Vector = typename Register<T>::Type;
  const auto typed = reinterpret_cast<Vector (*)(typename Register<Arguments>::Type...)>(function);
  constexpr std::int64_t lanes = width / sizeof(T);
  for (std::int64_t at = 0; at < count * lanes; at += lanes) {
    const Vector result = typed(Register<Arguments>::load(arguments + at)...);
    __builtin_memcpy(results + at, &result, width);
  }
}

template void call_on_vectors<width>(VectorFunction, std::int64_t, float*, const float*);
template void call_on_vectors<width>(VectorFunction, std::int64_t, double*, const double*);
template void call_on_vectors<width>(VectorFunction, std::int64_t, float*, const float*,
                                     const float*);
template void call_on_vectors<width>(VectorFunction, std::int64_t, double*, const double*,
                                     const double*);

}  // namespace crosscast::cpu
