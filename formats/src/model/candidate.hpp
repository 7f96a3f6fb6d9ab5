// What the recognisers of all layouts work with.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/device.hpp"
#include "files/tensor.hpp"
#include "io/json_file.hpp"
#include "model/quantization.hpp"
#include "model/scaled_codes.hpp"

namespace crosscast::formats {

/// What follows the last dot or slash of a tensor's name.
inline std::string_view leaf_of(std::string_view name) {
  return name.substr(name.find_last_of("./") + 1);
}

/// Throws Undecodable past the limit.
void require_short_rows(std::int64_t length);

/// What a model's settings say that its tensors' shapes cannot.
struct Hints {
  explicit Hints(const Json& given);

  const Json& settings;
  std::vector<Dims> blocks;  ///< Rows and columns, for each group of layers.
  std::vector<int> bits;
  bool is_from_comfyui = false;
};

/// Thrown by a recogniser that knows the layout, but cannot decode this tensor.
struct Undecodable {
  std::string problem;
};

/// A tensor that may be codes, and what a recogniser finds out about it.
struct Candidate {
  const Device& cpu;
  const std::map<std::string_view, InputTensor*>& tensors;
  const Hints& hints;
  const InputTensor& codes;

  // Of the values.
  std::string name = codes.name;
  Dims shape = codes.shape;
  Quantization quantization = {"", {&codes}};

  /// The codes' name up to its last dot, with that dot; and the rest.
  std::string module() const { return codes.name.substr(0, codes.name.find_last_of("./") + 1); }
  std::string_view leaf() const { return leaf_of(codes.name); }

  /// Null if there is none, or it is another tensor's part.
  const InputTensor* find(const std::string& part) const;
  /// The same, and it becomes a part of this one.
  const InputTensor* claim(const std::string& part);
  /// The same for one that must be there, and hold real numbers.
  const InputTensor& claim_required(const std::string& part);

  /// Sets the blocks of `layout` from the shapes of the values and of their scales, and the hints.
  void find_blocks(ScaledCodes& layout, const Dims& grid) const;
  /// Makes it the decoder.
  void finish(const ScaledCodes& layout);
};

inline void require(bool holds, const std::string& problem) {
  if (!holds) throw Undecodable{problem};
}

inline bool is_one_of(const InputTensor& tensor, std::initializer_list<DType> dtypes) {
  for (const DType dtype : dtypes) {
    if (tensor.type->dtype == dtype) return true;
  }
  return false;
}

inline bool is_float8(const InputTensor& tensor) {
  return is_one_of(tensor, {float8_e4m3fn, float8_e5m2, float8_e4m3fnuz, float8_e5m2fnuz});
}

/// Scales that are stored as bytes are powers of two.
Matrix scales_matrix(const InputTensor& scales);

// Each recogniser gives false, having claimed nothing, for a layout that is not its own.

bool recognise_packed_weight(Candidate& candidate);
bool recognise_scaled_weight(Candidate& candidate);
bool recognise_expert_blocks(Candidate& candidate);
bool recognise_gptq_or_awq(Candidate& candidate);
bool recognise_bitsandbytes(Candidate& candidate);

}  // namespace crosscast::formats
