// What the fake driver and a compiled module share. It is also the start of each module's source,
// so it includes nothing.
#pragma once

namespace fake_cuda {

struct Triple {
  unsigned x, y, z;
};

/// What the running thread can see of its launch.
struct ThreadState {
  Triple thread;
  Triple block;
  Triple block_size;
  Triple grid_size;
  void (*barrier)();
  /// Waits for the warp, and gives a bit for each of its threads that passed true.
  unsigned (*ballot)(bool vote);
};

struct Parameter {
  unsigned long size;
  unsigned long alignment;
  bool is_pointer;
};

struct KernelEntry {
  void (*run)(void* const* arguments);
  const Parameter* parameters;
  unsigned long parameter_count;
  unsigned long launch_bound;  ///< The most threads that a block may have.
  ThreadState* state;
  char* shared_begin;  ///< The module's __shared__ variables.
  char* shared_end;
};

}  // namespace fake_cuda
