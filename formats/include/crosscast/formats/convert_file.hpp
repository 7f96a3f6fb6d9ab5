/// @file
/// Streaming conversion of files and model folders. See docs/command-line.md and docs/models.md.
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
  std::int64_t done = 0;   ///< Converted or copied so far.
  std::int64_t total = 0;  ///< What `done` will reach.
};

/// Returns whether to go on.
using ProgressCallback = std::function<bool(const Progress&)>;

/// What `convert_file` does to the tensors. By default it changes none.
struct ConvertOptions {
  /// Absent: every tensor keeps its type. With it, quantised tensors are dequantised.
  std::optional<DType> dtype = std::nullopt;
  Mode mode = Mode::checked;  ///< What becomes of a value that does not fit.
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
  /// A stochastic one gives each tensor of a safetensors file a seed of its own, by its name.
  Rounding rounding = {};
  /// Whether codes and scales are taken for ordinary tensors.
  bool raw = false;
  /// A scheme for the weights of linear layers. The patterns then choose among those.
  std::optional<std::string> quantize = std::nullopt;
  Scales scales = Scales::best;                           ///< How that scheme's scales are chosen.
  std::optional<std::int64_t> group_size = std::nullopt;  ///< For int4, in place of 128.
};

/// Tensors that were not quantised, for one reason.
struct LeftTensors {
  std::string reason;                   ///< Why they were left, in words.
  std::vector<std::string> names = {};  ///< The tensors.
};

/// What `convert_file` did.
struct ConvertSummary {
  std::int64_t tensors = 0;       ///< In the output.
  std::int64_t converted = 0;     ///< Those of them whose type changed.
  std::int64_t input_bytes = 0;   ///< The size of what was read.
  std::int64_t output_bytes = 0;  ///< The size of what was written.
  /// What the user may not have meant, such as a pattern that matches nothing. Safe to print.
  std::vector<std::string> warnings;
  /// The tensors that were encoded. These and the next count among those converted.
  std::int64_t quantized = 0;
  std::int64_t dequantized = 0;        ///< The tensors that were decoded.
  std::vector<LeftTensors> left = {};  ///< The layers that a scheme was not applied to.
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
