/// @file
/// Loading and saving named arrays. See docs/files.md.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/detail/handle.hpp"
#include "crosscast/formats/convert_file.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::formats {

/// The texts that a file keeps beside its tensors.
using Metadata = std::map<std::string, std::string>;

/// How `load` gives the tensors.
struct LoadOptions {
  /// Where the arrays go. Absent: the runtime's default device.
  std::optional<Device> device = std::nullopt;
  /// For the floating-point tensors, for quantised ones, which it dequantises, and for a .npy file
  /// of any type. Absent: every tensor comes as it is stored, so codes and scales come apart.
  std::optional<DType> dtype = std::nullopt;
  Mode mode = Mode::checked;  ///< What becomes of a value that does not fit `dtype`.
  /// What NumPy's raw bytes really hold.
  std::optional<DType> input_dtype = std::nullopt;
  /// Whether codes and scales are taken for ordinary tensors, even with a `dtype`.
  bool raw = false;
};

/// The tensors of a file, a shard index or a model folder, each of which is read when it is asked
/// for. It is a shared handle, safe to use from many threads, which keeps the files open.
class CROSSCAST_API Checkpoint {
 public:
  /// In the order of the files.
  const std::vector<std::string>& names() const;
  bool contains(std::string_view name) const;  ///< Whether there is a tensor of that name.

  // These three throw Error if there is no tensor of that name.

  /// The shape that `read` would give.
  const Dims& shape(std::string_view name) const;
  DType dtype(std::string_view name) const;  ///< The dtype that `read` would give.
  /// A new, contiguous array. Throws ConversionError for the first value that does not fit, and
  /// Error if a file has changed since it was opened.
  Array read(std::string_view name) const;

  Metadata metadata() const;  ///< What the files keep beside their tensors.
  /// What was passed over in opening them, such as an array of strings. Safe to print.
  const std::vector<std::string>& warnings() const;

 private:
  struct State;
  friend Checkpoint load(const Runtime& runtime, const std::filesystem::path& path,
                         const LoadOptions& options);
  explicit Checkpoint(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  detail::Handle<const State> state_;
};

/// Reads and checks every header, and no data.
CROSSCAST_API Checkpoint load(const Runtime& runtime, const std::filesystem::path& path,
                              const LoadOptions& options = {});

/// How `save` writes the arrays.
struct SaveOptions {
  /// Only a .safetensors file can hold any.
  Metadata metadata = {};
  /// For the floating-point arrays, or for that of a .npy file whatever it holds. Absent: every
  /// array keeps its dtype.
  std::optional<DType> dtype = std::nullopt;
  Mode mode = Mode::checked;          ///< What becomes of a value that does not fit `dtype`.
  ProgressCallback on_progress = {};  ///< As in ConvertOptions.
};

/// What `save` takes. No two names may be the same.
using NamedArrays = std::vector<std::pair<std::string, Array>>;

/// Writes a .safetensors, .npz or .npy file, the last for one array only. The arrays may be on any
/// device and have any layout. On return the file is whole and on the disk; after an exception it
/// is as it was.
CROSSCAST_API void save(const std::filesystem::path& path, const NamedArrays& arrays,
                        const SaveOptions& options = {});

}  // namespace crosscast::formats
