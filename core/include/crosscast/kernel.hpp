/// @file
/// Kernels that plugins register by name. See docs/kernels.md.
#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/device.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/scalar.hpp"

namespace crosscast {

namespace detail {
struct KernelState;
}

/// One array or scalar that a kernel takes.
struct KernelParameter {
  std::string name;  ///< For messages.
  DType dtype;       ///< An array must have exactly this one.
  /// The axes of an array, such as "[rows, columns]" or "[..., n]". A name stands for one extent,
  /// and "..." for one run of leading axes, throughout a signature. Empty: any shape, or a scalar.
  std::string shape = {};
};

/// A kernel's parameters, in the order in which `call` takes them.
struct KernelSignature {
  std::vector<KernelParameter> inputs;   ///< The arrays that it reads.
  std::vector<KernelParameter> outputs;  ///< The arrays that it writes.
  std::vector<KernelParameter> scalars;  ///< The single values that it takes.
};

/// What one device offers under a kernel's name, for one set of dtypes.
struct KernelVersion {
  Device device;              ///< Where it runs.
  KernelSignature signature;  ///< What it takes.
};

/// The versions of one named kernel. It is a shared handle, safe to use from many threads, which
/// keeps its runtime alive.
class CROSSCAST_API Kernel {
 public:
  /// With the versions of every device. Starts every enabled backend, and throws Error, with the
  /// nearest name, if none has the kernel.
  Kernel(const Runtime& runtime, std::string_view name);
  /// The same, with the versions of one device.
  Kernel(const Device& device, std::string_view name);

  const std::string& name() const;  ///< The name that it was found by.
  /// At least one, and the best first: those of accelerators, and then by their backends' priority.
  const std::vector<KernelVersion>& versions() const;
  /// Whether some version takes arrays of exactly these dtypes.
  bool accepts(const std::vector<DType>& inputs, const std::vector<DType>& outputs) const;

  /// Runs the best version that takes the arrays' dtypes and does not decline, and gives its
  /// device. If the first output is in a device's own memory, that device's versions come first.
  ///
  /// Arrays may be anywhere and have any layout, and an output may overlap an input: those that the
  /// version cannot use as they are get copied. Scalars are converted to their parameters' dtypes.
  /// The work is complete on return. Throws Error if the arguments do not suit the signature, or no
  /// version runs; if a version fails, the outputs' elements are unspecified.
  Device call(const std::vector<Array>& inputs, const std::vector<Array>& outputs,
              const std::vector<Scalar>& scalars = {}) const;
  /// As `call`, for a caller with another way to do the work. It gives nothing, and has written
  /// nothing, if no version takes these arguments or all that do decline.
  std::optional<Device> try_call(const std::vector<Array>& inputs,
                                 const std::vector<Array>& outputs,
                                 const std::vector<Scalar>& scalars = {}) const;

 private:
  friend struct detail::Access;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}

  detail::Handle<const detail::KernelState> state_;
};

// These two start no backend, so for the CPU they know only the plugins that are running.

/// The device's versions of a kernel, if it has any.
CROSSCAST_API std::optional<Kernel> find_kernel(const Device& device, std::string_view name);
/// Sorted, and without those that start with "crosscast.", which serve the library's own functions.
CROSSCAST_API std::vector<std::string> kernel_names(const Device& device);

/// "(x: float32[n], factor: float32) -> (y: float32[n])". An array of any shape has "[*]".
CROSSCAST_API std::string to_string(const KernelSignature& signature);
/// Prints what `to_string` gives.
CROSSCAST_API std::ostream& operator<<(std::ostream& out, const KernelSignature& signature);

}  // namespace crosscast
