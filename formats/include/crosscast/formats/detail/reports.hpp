// What `crosscast inspect` and `crosscast diff` find out. docs/models.md defines the figures.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/formats/convert_file.hpp"

namespace crosscast::detail {

/// Of some values, and of what they become or are compared with. A complex number counts as two.
struct Measures {
  std::int64_t count = 0;
  std::int64_t zeros = 0;
  std::int64_t not_finite = 0;
  // These four are of the finite values.
  double rms = 0;
  double largest = 0;
  int first_binade = 0;
  /// How many magnitudes are from 2^(first_binade + k) to twice that. Empty unless it was asked
  /// for.
  std::vector<std::int64_t> histogram = {};

  std::int64_t changed = 0;
  std::int64_t overflows = 0;
  std::int64_t became_zero = 0;
  double error = 0;  ///< Relative RMS. It is infinite if a value that is not finite has no match.
  double largest_error = 0;
};

struct TensorReport {
  std::string name;
  std::string_view dtype;  ///< Of the codes, if it is quantised.
  Dims shape;
  std::int64_t bytes;  ///< With its scales.
  std::string scheme;
  /// The dtype or the scheme that it would get, or that it has in the other model. Empty if there
  /// is none.
  std::string other = {};
  bool is_other_a_scheme = false;  ///< "int8" may be either.
  std::int64_t other_bytes = 0;
  /// Why it cannot be read, converted or compared. Empty if it can.
  std::string problem = {};
  std::string left_because = {};  ///< Why it would not be quantised.
  std::optional<Measures> measures = std::nullopt;
};

struct Report {
  std::vector<TensorReport> tensors;  ///< In the order of the files.
  std::map<std::string, std::string> metadata = {};
  std::vector<std::string> warnings = {};
};

/// Tells what converting with these options would do. Without a dtype, a scheme or histograms, it
/// reads only headers.
CROSSCAST_API Report inspect(const Runtime& runtime, const std::filesystem::path& input,
                             const formats::ConvertOptions& options, bool with_histograms);

/// It uses only the options `raw`, `input_dtype` and `on_progress`.
CROSSCAST_API Report diff(const Runtime& runtime, const std::filesystem::path& first,
                          const std::filesystem::path& second,
                          const formats::ConvertOptions& options, bool with_histograms);

/// The file appears whole or not at all.
CROSSCAST_API void write_text(const std::filesystem::path& file, std::string_view text);

}  // namespace crosscast::detail
