// Quantises matrices into the tensors of compressed-tensors, and describes them in its config.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/formats/convert_file.hpp"
#include "crosscast/quantize.hpp"
#include "files/tensor.hpp"
#include "io/json_file.hpp"
#include "io/sink.hpp"

namespace crosscast::formats {

struct SchemeLayout;

/// A scheme, with the options that hold for a whole model.
class Recipe {
 public:
  /// Throws Error for an unknown scheme, or options that it does not take.
  Recipe(const Device& cpu, const ConvertOptions& options);

  std::string_view scheme() const;
  /// Whether a matrix's scales depend on its largest magnitude; and whether layers that a server
  /// fuses must have the same one.
  bool needs_largest_magnitude() const;
  bool shares_largest_magnitude() const;
  /// What the length of a row must be a multiple of.
  std::int64_t row_multiple() const;
  bool takes_group_size() const;
  bool is_packed() const;
  /// Whether transformers decodes it rightly in the experts of a mixture.
  bool suits_experts() const;
  /// Whether compressed-tensors decodes it to bfloat16, whatever dtype the rest of the model has.
  bool loads_as_bfloat16() const;
  /// The rows that are quantised together.
  std::int64_t band_rows() const;

  /// The value of `quantization_config`.
  Json settings(const std::vector<std::string>& ignored) const;

 private:
  friend class Encoder;

  const SchemeLayout* layout_;
  Scales scales_;
  std::int64_t group_;  ///< Zero if a block is as long as a row.
};

/// Matrices that share a largest magnitude.
struct MagnitudeGroup {
  std::vector<const InputTensor*> members = {};
  DType dtype;                                  ///< That in which they are quantised.
  std::optional<float> largest = std::nullopt;  ///< Once they have been read.
};

/// For one matrix.
class Encoder {
 public:
  /// A tensor of the output. Its name is the matrix's and the suffix.
  struct Part {
    const char* suffix;
    const ElementType* type;
    Dims shape;
    std::int64_t offset = 0;
  };

  /// `group` is null unless the recipe needs the largest magnitude.
  Encoder(const Recipe& recipe, const Dims& shape, DType dtype,
          std::shared_ptr<MagnitudeGroup> group);

  std::string_view scheme() const { return recipe_.scheme(); }
  std::vector<Part>& parts() { return parts_; }
  std::int64_t size_bytes() const;
  MagnitudeGroup* group() const { return group_.get(); }
  /// `quantize` starts at a multiple of this, and ends at one or at the matrix's end.
  std::int64_t granule() const { return recipe_.band_rows() * shape_[1]; }

  /// For values on one axis. Requires that the group has its largest magnitude.
  QuantizedArray quantize(const Array& values) const;
  /// Writes what that gave for the values from a row-major position on.
  void write(const QuantizedArray& quantized, std::int64_t first, const Sink& sink) const;

 private:
  Recipe recipe_;
  Dims shape_;
  std::shared_ptr<MagnitudeGroup> group_;
  std::vector<Part> parts_;  ///< The codes, the scales, and perhaps one more.
};

}  // namespace crosscast::formats
