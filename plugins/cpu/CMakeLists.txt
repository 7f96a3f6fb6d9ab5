find_package(hwy 1.0.3 CONFIG REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

crosscast_add_plugin(
  cpu
  simd/chain.cpp
  simd/complex.cpp
  simd/composed_loops.cpp
  simd/convert.cpp
  simd/fold.cpp
  simd/integer_loops.cpp
  simd/lookups.cpp
  simd/loops.cpp
  simd/low_bit.cpp
  simd/math_loops.cpp
  simd/move.cpp
  simd/quantize.cpp
  simd/round.cpp
  simd/search.cpp
  algorithms/combiner.cpp
  algorithms/counting_sort.cpp
  algorithms/deviations.cpp
  algorithms/extremes.cpp
  algorithms/merge_sort.cpp
  algorithms/radix_sort.cpp
  algorithms/reduce.cpp
  algorithms/result_tiles.cpp
  algorithms/running_sum.cpp
  algorithms/scan.cpp
  algorithms/scatter.cpp
  algorithms/select.cpp
  algorithms/sort.cpp
  expressions/chains.cpp
  expressions/frame.cpp
  expressions/listing.cpp
  expressions/blocked_program.cpp
  expressions/program.cpp
  expressions/recent_programs.cpp
  expressions/row_gather.cpp
  expressions/transposed.cpp
  functions/compiler.cpp
  functions/loop_source.cpp
  functions/paced_loop.cpp
  functions/subprocess.cpp
  blocks.cpp
  buffer.cpp
  convert_loop.cpp
  converter.cpp
  copy.cpp
  extension.cpp
  machine.cpp
  permutation.cpp
  plugin.cpp
  quantization.cpp
  tbb_compatibility.cpp
  transposition.cpp)
crosscast_ship(crosscast_cpu)
crosscast_embed_dialect(crosscast_cpu)
target_include_directories(crosscast_cpu PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(crosscast_cpu PRIVATE crosscast_kit_internals crosscast_threads hwy::hwy hwy::hwy_contrib
                                            ${SLEEF_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

# Neither errno nor the exception flags reach a caller, and minding them would keep loops scalar.
set_source_files_properties(quantization.cpp simd/integer_loops.cpp simd/loops.cpp simd/search.cpp
                            PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")

# simd/vector_calls.hpp says why there is a build for each width.
function(crosscast_add_vector_calls bytes)
  set(target crosscast_cpu_calls_${bytes})
  add_library(${target} OBJECT simd/vector_calls.cpp)
  crosscast_compile_options(${target})
  target_compile_options(${target} PRIVATE ${ARGN})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(crosscast_cpu PRIVATE ${target})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  crosscast_add_vector_calls(16 -mno-avx)
  crosscast_add_vector_calls(32 -mavx -mno-avx512f)
  crosscast_add_vector_calls(64 -mavx512f)
else()
  crosscast_add_vector_calls(16)
endif()
