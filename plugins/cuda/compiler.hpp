#pragma once

#include <string>
#include <vector>

#include "nvrtc_api.hpp"

namespace crosscast::cuda {

/// NVRTC, set up for one architecture: 90 for sm_90. It needs no driver and no device, and any
/// number of threads may compile at once.
class Compiler {
 public:
  /// Takes the first library that loads and can compile for the architecture. Fails with
  /// XC_UNAVAILABLE and what was wrong with each.
  static Compiler find(const std::vector<std::string>& candidates, int architecture);

  /// All but the source that decides what `compile` gives.
  const std::string& identity() const { return identity_; }

  struct Output {
    std::string ptx;
    std::string cubin;  ///< Empty if the architecture is newer than this NVRTC.
    std::string log;

    /// What the driver should load.
    const std::string& image() const { return cubin.empty() ? ptx : cubin; }
  };
  /// Fails with XC_COMPILE_ERROR and the log.
  Output compile(const std::string& source,
                 const std::vector<std::string>& more_options = {}) const;

 private:
  Compiler(const std::string& library, int architecture);

  void check(nvrtcResult result, const std::string& log = {}) const;
  std::string architecture_option(int architecture) const;

  NvrtcApi api_;
  std::vector<std::string> options_;
  std::string identity_;
};

}  // namespace crosscast::cuda
