// Streaming conversion of files and model folders. See docs/command-line.md and docs/models.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/detail/export.hpp"
#include "crosscast/device.hpp"
#include "crosscast/dtype.hpp"
#include "crosscast/mode.hpp"
#include "crosscast/quantize.hpp"
#include "crosscast/rounding.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::formats {

/// In bytes of the input's tensors.
struct Progress {
  std::int64_t done = 0;
  std::int64_t total = 0;
};

/// Returns whether to go on.
using ProgressCallback = std::function<bool(const Progress&)>;

struct ConvertOptions {
  /// Absent: every tensor keeps its type. With it, quantised tensors are dequantised.
  std::optional<DType> dtype = std::nullopt;
  Mode mode = Mode::checked;
  /// Where values are converted. Absent: the runtime's default device.
  std::optional<Device> device = std::nullopt;
  /// Shell patterns that choose tensors of any type, in place of all the floating-point ones.
  std::vector<std::string> only = {};
  /// Shell patterns for tensors that are never chosen.
  std::vector<std::string> skip = {};
  /// What a .npy input holds, where its header says only raw bytes or integers.
  std::optional<DType> input_dtype = std::nullopt;
  /// Called on the caller's thread: before the first tensor, many times a second while
  /// tensors are converted, and once more just before the output appears. It may throw.
  ProgressCallback on_progress = {};
  /// Whether warnings name Python's keywords, and not the command's flags. Errors carry both.
  bool is_from_python = false;
  /// A stochastic one gives each tensor of a safetensors file a seed of its own, by its name.
  Rounding rounding = {};
  /// Whether codes and scales are taken for ordinary tensors.
  bool raw = false;
  /// A scheme for the weights of linear layers. The patterns then choose among those.
  std::optional<std::string> quantize = std::nullopt;
  Scales scales = Scales::best;
  std::optional<std::int64_t> group_size = std::nullopt;
};

/// Tensors that were not quantised, for one reason.
struct LeftTensors {
  std::string reason;
  std::vector<std::string> names = {};
};

struct ConvertSummary {
  std::int64_t tensors = 0;    ///< In the output.
  std::int64_t converted = 0;  ///< Those of them whose type changed.
  std::int64_t input_bytes = 0;
  std::int64_t output_bytes = 0;
  /// What the user may not have meant, such as a pattern that matches nothing. Safe to print.
  std::vector<std::string> warnings;
  /// Both count among those that were converted.
  std::int64_t quantized = 0;
  std::int64_t dequantized = 0;
  std::vector<LeftTensors> left = {};
};

/// Converts a file, a shard index or a model folder in bounded memory. Each path's extension gives
/// its format, and an output with none is a folder. The two may be the same file.
///
/// On return the output is whole and on the disk; after an exception it is as it was. Throws
/// ConversionError for the first value that does not fit, Error with ErrorCode::cancelled if the
/// callback returns false, and Error for anything else.
CROSSCAST_API ConvertSummary convert_file(const Runtime& runtime,
                                          const std::filesystem::path& input,
                                          const std::filesystem::path& output,
                                          const ConvertOptions& options = {});

}  // namespace crosscast::formats
