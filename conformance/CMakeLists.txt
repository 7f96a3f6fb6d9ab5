add_library(
  crosscast_conformance STATIC
  src/axis_trials.cpp
  src/backlog.cpp
  src/bits.cpp
  src/buffer.cpp
  src/column.cpp
  src/elements.cpp
  src/entry_order.cpp
  src/entry_samples.cpp
  src/known_answers.cpp
  src/number_format.cpp
  src/operand.cpp
  src/placed_array.cpp
  src/plugin_dtype.cpp
  src/quantization_reference.cpp
  src/random_layout.cpp
  src/reference.cpp
  src/samples.cpp
  src/suite.cpp
  src/trial.cpp
  src/value_sets.cpp
  src/builtins/arguments.cpp
  src/builtins/batch.cpp
  src/builtins/call.cpp
  src/cases/axis_reductions.cpp
  src/cases/builtins.cpp
  src/cases/by_key.cpp
  src/cases/counting.cpp
  src/cases/dtypes.cpp
  src/cases/entries.cpp
  src/cases/environment.cpp
  src/cases/expressions.cpp
  src/cases/fills.cpp
  src/cases/functions.cpp
  src/cases/huge.cpp
  src/cases/indexing.cpp
  src/cases/known.cpp
  src/cases/large.cpp
  src/cases/layouts.cpp
  src/cases/lines.cpp
  src/cases/quantization.cpp
  src/cases/reductions.cpp
  src/cases/scans.cpp
  src/cases/sequences.cpp
  src/cases/sorts.cpp
  src/cases/streams.cpp
  src/cases/values.cpp)
add_library(crosscast::conformance ALIAS crosscast_conformance)
crosscast_compile_options(crosscast_conformance)
crosscast_precompile(crosscast_conformance)
# Its user functions record their files' names, which should not say where it was built.
target_compile_options(crosscast_conformance PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
target_include_directories(crosscast_conformance PUBLIC include PRIVATE src)
target_link_libraries(crosscast_conformance PUBLIC crosscast::crosscast)
