// Which tensors an output gets, and as what.
#pragma once

#include <string>
#include <vector>

#include "crosscast/detail/wording.hpp"
#include "crosscast/formats/convert_file.hpp"
#include "files/file_format.hpp"
#include "model/model.hpp"
#include "work/output_tensor.hpp"

namespace crosscast::formats {

struct ShardSelection {
  const Shard* shard;
  std::vector<OutputTensor> tensors = {};  ///< In the input's order. They have no offsets yet.
};

struct ComponentSelection {
  const Component* component;
  std::vector<ShardSelection> shards = {};
  /// The modules that are no longer quantised; and whether that is all that were.
  std::vector<std::string> dequantized_modules = {};
  bool is_all_dequantized = false;
  Json new_settings = {};  ///< The value of `quantization_config`, if it is quantised now.
  bool must_load_as_bfloat16 = false;
};

struct Selection {
  std::vector<ComponentSelection> components;
  std::vector<detail::Wording> warnings;
  std::vector<LeftTensors> left;

  /// Takes them out of all the shards.
  std::vector<OutputTensor> take_tensors();
};

/// Whether the options need to know which tensors are codes and scales.
inline bool looks_through_scales(const ConvertOptions& options) {
  return (options.dtype || options.quantize) && !options.raw;
}

/// Throws Error if the options ask for something that these tensors rule out. With `picks_one`, the
/// patterns choose the only tensor of the output.
Selection select_tensors(const Device& cpu, const Model& model, const ConvertOptions& given,
                         bool picks_one = false);

}  // namespace crosscast::formats
