// Plugins that a test writes in place, and runtimes that hold nothing else but the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "crosscast/runtime.hpp"
#include "crosscast/sdk/plugin.hpp"

namespace crosscast::testing {

using PluginStart = std::function<void(const sdk::Host&)>;

/// A backend whose initialisation is `start`, which may capture.
BackendConfig linked_backend(const std::string& name, PluginStart start);

inline BackendConfig required(BackendConfig backend) {
  backend.required = true;
  return backend;
}

/// With these backends and the CPU, whatever else is installed.
inline Runtime runtime_with(std::vector<BackendConfig> backends = {}) {
  return Runtime(Config{.backends = std::move(backends)});
}

/// The plainest copy kernel. It keeps what it needs of an xc_copy, so it can run after the call.
class ElementWalk {
 public:
  explicit ElementWalk(const xc_copy& copy);

  /// `convert(from, to)` does one element, and says whether it fitted. The bases are the addresses
  /// behind the two handles.
  template <class Convert>
  xc_status run(const void* source_base, void* destination_base, const Convert& convert) const {
    xc_status status = XC_OK;
    std::vector<std::int64_t> position(axes_.size());
    Offsets at = origin_;
    do {
      const auto* from = static_cast<const std::byte*>(source_base) + at.source;
      if (convert(from, static_cast<std::byte*>(destination_base) + at.destination)) continue;
      status = XC_DOES_NOT_FIT;
      if (misfit_->index >= 0 && misfit_->index < at.index) continue;
      misfit_->index = at.index;
      std::memcpy(misfit_->value, from, source_size_);
    } while (advance(position, at));
    return status;
  }

 private:
  struct Offsets {
    std::int64_t source;
    std::int64_t destination;
    std::int64_t index;
  };
  struct Axis {
    std::int64_t extent;
    Offsets stride;
  };

  /// Returns false after the last element.
  bool advance(std::vector<std::int64_t>& position, Offsets& at) const;

  std::vector<Axis> axes_;
  Offsets origin_;
  std::int64_t source_size_;
  xc_misfit* misfit_;
};

}  // namespace crosscast::testing
