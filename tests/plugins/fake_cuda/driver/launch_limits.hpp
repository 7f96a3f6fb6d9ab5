// What every GPU of compute capability 7.5 or later takes, without being asked for more.
#pragma once

#include <cstddef>

#include "kernel_interface.hpp"

namespace fake_cuda {

inline constexpr Triple max_grid_size{0x7FFFFFFF, 65535, 65535};
inline constexpr Triple max_block_size{1024, 1024, 64};
inline constexpr std::size_t max_block_threads = 1024;
inline constexpr std::size_t max_shared_bytes = 48 << 10;
inline constexpr std::size_t max_parameter_bytes = 4096;

}  // namespace fake_cuda
