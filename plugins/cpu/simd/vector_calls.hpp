// Calls into a library whose functions take and return whole vector registers.
//
// Clang passes a wide vector in a register only if the whole file is compiled for that width, and
// Highway's files are not. So vector_calls.cpp is compiled once for each width.
#pragma once

#include <cstddef>
#include <cstdint>

namespace crosscast::cpu {

/// The address of a function of one or two vectors.
using VectorFunction = void (*)();

/// Applies the function to `count` vectors of each argument. The processor must have that width.
template <std::size_t Bytes, class T, class... Arguments>
void call_on_vectors(VectorFunction function, std::int64_t count, T* results,
                     const Arguments*... arguments);

}  // namespace crosscast::cpu
