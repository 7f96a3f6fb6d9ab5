#pragma once

#include <string>

namespace fake_cuda {

/// Thrown to make the current call return an error.
struct Refusal {
  int error;  ///< A CUresult or an nvrtcResult: success, if CUDA would let the mistake pass.
  /// What the caller did wrong. Empty for an error that a correct program can meet.
  std::string violation = {};
};

inline void require(bool holds, int error, const char* violation) {
  if (!holds) throw Refusal{error, violation};
}

}  // namespace fake_cuda
