// The layouts of compressed-tensors, DeepSeek, ModelOpt, ComfyUI and gpt-oss. docs/models.md lists
// them.
#include <algorithm>
#include <array>
#include <optional>

#include "crosscast/sdk/detail/arithmetic.hpp"
#include "files/elements.hpp"
#include "model/candidate.hpp"

namespace crosscast::formats {
namespace {

using Packing = Matrix::Packing;
using sdk::detail::divide_up;

std::int64_t last_of(const Dims& shape) { return shape.empty() ? 1 : shape[shape.size() - 1]; }

/// For the schemes that `quantize` has, their own names.
std::string scheme_of(const ScaledCodes& layout, const Dims& shape) {
  const DType code = layout.codes.dtype;
  const bool has_powers = layout.scales.dtype == float8_e8m0fnu;
  if (code == float4_e2m1fn) return has_powers ? "mxfp4" : "nvfp4";
  if (code.kind() != DTypeKind::floating_point) return std::string(code.name());
  if (layout.block_rows > 1 && layout.block_rows * layout.block_columns == element_count(shape) &&
      layout.scales.columns == 1)
    return "fp8-tensor";
  if (layout.block_rows > 1) return "fp8-block";
  if (layout.scales.columns == 1 && !has_powers) return "fp8";
  return has_powers ? "mxfp8" : "fp8-group";
}

/// The scales of a layer's activations mean nothing once its weights are plain.
void claim_activation_scales(Candidate& candidate) {
  const std::string module = candidate.module();
  for (const char* leaf :
       {"input_scale", "input_global_scale", "input_zero_point", "output_scale",
        "output_zero_point", "scale_input", "activation_scale", "qscale_act", "comfy_quant"})
    candidate.claim(module + leaf);
}

void finish(Candidate& candidate, const ScaledCodes& layout) {
  candidate.quantization.scheme = scheme_of(layout, candidate.shape);
  // Its other layouts have the usual names, but their codes and scales are in other orders.
  const bool is_comfyui = candidate.hints.is_from_comfyui ||
                          candidate.tensors.contains(candidate.module() + "comfy_quant");
  require(!is_comfyui || (is_float8(candidate.codes) && layout.scales.columns == 1),
          "of ComfyUI's layouts, only float8 with a scale for the tensor or the row is read");
  for (const char* leaf : {"pre_quant_scale", "zero_point"}) {
    require(candidate.find(candidate.module() + leaf) == nullptr,
            "it has a " + std::string(leaf) + ", whose use is not known");
  }
  candidate.finish(layout);
}

/// Bytes that each hold two codes of float4_e2m1fn.
ScaledCodes float4_pairs(Candidate& candidate, const InputTensor& scales) {
  require(!candidate.shape.empty(), "its codes have no axis");
  require_short_rows(last_of(candidate.shape));
  candidate.shape[candidate.shape.size() - 1] *= 2;
  ScaledCodes layout{
      {&candidate.codes, float4_e2m1fn, last_of(candidate.shape), Packing::along_rows},
      scales_matrix(scales)};
  candidate.find_blocks(layout, scales.shape);
  const bool has_powers = layout.scales.dtype == float8_e8m0fnu;
  require(element_count(candidate.shape) == 0 ||
              (layout.block_rows == 1 && layout.block_columns == (has_powers ? 32 : 16)),
          "its scales are those of neither mxfp4 nor nvfp4");
  return layout;
}

/// The words of a row are padded, so a short row may suit several widths. The settings then decide.
DType packed_integers(const Candidate& candidate) {
  std::vector<int> widths;
  for (int bits = 1; bits <= 8; ++bits) {
    if (divide_up(last_of(candidate.shape) * bits, 32) == last_of(candidate.codes.shape))
      widths.push_back(bits);
  }
  if (widths.size() > 1)
    std::erase_if(widths,
                  [&](int bits) { return std::ranges::count(candidate.hints.bits, bits) == 0; });
  require(widths.size() == 1, "neither its shape nor a config.json tells how many bits a code has");
  const int bits = widths.front();
  require(bits == 2 || bits == 4 || bits == 8,
          "its codes have " + std::to_string(bits) + " bits, and only 2, 4 and 8 are read");
  return bits == 2 ? int2 : bits == 4 ? int4 : int8;
}

ScaledCodes packed_words(Candidate& candidate, const InputTensor& scales) {
  const InputTensor& codes = candidate.codes;
  const InputTensor& stated = candidate.claim_required(candidate.name + "_shape");
  const InputTensor* zeros = candidate.claim(candidate.name + "_zero_point");
  const auto rank = std::ssize(codes.shape);
  require(rank >= 2 && stated.shape == Dims{rank} && is_one_of(stated, {int32, int64}),
          label(stated) + " is no shape of its rank");
  const Dims shape = read_array(candidate.cpu, stated, 0, rank).to_vector<std::int64_t>();
  require(std::equal(shape.begin(), shape.end() - 1, codes.shape.begin()) && last_of(shape) >= 0 &&
              last_of(shape) <= longest_row && last_of(shape) / 32 <= last_of(codes.shape),
          "its codes do not suit the shape " + to_string(shape));
  candidate.shape = shape;

  const DType dtype = packed_integers(candidate);
  ScaledCodes layout{{&codes, dtype, last_of(shape), Packing::along_rows, /*is_biased=*/true},
                     scales_matrix(scales)};
  candidate.find_blocks(layout, scales.shape);
  if (zeros == nullptr) return layout;
  if (!is_one_of(*zeros, {int32})) {
    require(zeros->shape == scales.shape && is_one_of(*zeros, {int8}),
            label(*zeros) + " does not suit the scales");
    layout.zero_points = {zeros, int8, layout.scales.columns};
    return layout;
  }
  const std::int64_t in_word = 32 / dtype.bits();
  Dims expected = scales.shape;
  require(std::ssize(expected) == rank && (rank == 2 || expected[rank - 2] % in_word == 0),
          label(*zeros) + " does not suit the scales");
  expected[rank - 2] = divide_up(expected[rank - 2], in_word);
  require(zeros->shape == expected, label(*zeros) + " does not suit the scales");
  layout.zero_points = {zeros, dtype, layout.scales.columns, Packing::down_columns,
                        /*is_biased=*/true};
  return layout;
}

/// Before calibration the groups are all -1, which means that they are runs.
void claim_groups(Candidate& candidate, ScaledCodes& layout) {
  const InputTensor* groups = candidate.claim(candidate.name + "_g_idx");
  const bool is_unset = groups != nullptr && groups->size_bytes > 0 &&
                        is_one_of(*groups, {int32, int64}) &&
                        read_array(candidate.cpu, *groups, 0, 1).get<std::int64_t>({0}) == -1;
  if (!is_unset) layout.column_groups = groups;
}

std::optional<std::string> scales_name(const Candidate& candidate) {
  std::vector<std::string> names{candidate.name + "_scale_inv", candidate.name + "_scale",
                                 candidate.name + "_weight_scale_inv",
                                 candidate.name + "_weight_scale"};
  if (candidate.leaf() == "weight") {
    for (const char* leaf : {"scale_weight", "scale", "qscale_weight"})
      names.push_back(candidate.module() + leaf);
  }
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return candidate.find(name) != nullptr; });
  return found != names.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace

bool recognise_packed_weight(Candidate& candidate) {
  if (candidate.leaf() != "weight_packed") return false;
  candidate.name = candidate.module() + "weight";
  candidate.quantization.scheme = "compressed-tensors";
  claim_activation_scales(candidate);
  const InputTensor& scales = candidate.claim_required(candidate.name + "_scale");
  require(is_one_of(candidate.codes, {uint8, int32}), "its codes are neither uint8 nor int32");

  const bool is_float = is_one_of(candidate.codes, {uint8});
  ScaledCodes layout = is_float ? float4_pairs(candidate, scales) : packed_words(candidate, scales);
  if (is_float && layout.scales.dtype != float8_e8m0fnu) {
    layout.tensor_scale = &candidate.claim_required(candidate.name + "_global_scale");
    layout.divides = true;
  }
  claim_groups(candidate, layout);
  finish(candidate, layout);
  return true;
}

bool recognise_scaled_weight(Candidate& candidate) {
  const InputTensor& codes = candidate.codes;
  const bool is_bytes = candidate.leaf() == "weight" && is_one_of(codes, {int8, uint8});
  if (!is_bytes && !is_float8(codes) && !is_one_of(codes, {float4_e2m1fn})) return false;
  const std::optional<std::string> name = scales_name(candidate);
  if (!name) return false;
  candidate.quantization.scheme = std::string(codes.type->name) + " with scales";
  claim_activation_scales(candidate);
  const InputTensor& scales = candidate.claim_required(*name);
  const InputTensor* zeros = candidate.claim(candidate.name + "_zero_point");

  const bool has_powers = is_one_of(scales, {uint8, float8_e8m0fnu});
  const bool is_pairs =
      is_bytes && (is_one_of(codes, {uint8}) ||
                   (has_powers && last_of(codes.shape) / 16 == last_of(scales.shape)));
  ScaledCodes layout{{&codes, codes.type->dtype.value_or(uint8), last_of(codes.shape)},
                     scales_matrix(scales)};
  if (is_pairs) {
    require(has_powers || is_one_of(scales, {float8_e4m3fn}),
            "its scales are those of neither mxfp4 nor nvfp4");
    layout = float4_pairs(candidate, scales);
  } else {
    candidate.find_blocks(layout, scales.shape);
  }
  if (layout.codes.dtype == float4_e2m1fn && !has_powers)
    layout.tensor_scale = &candidate.claim_required(*name + "_2");
  if (zeros != nullptr) {
    require(zeros->shape == scales.shape && (is_float8(*zeros) || is_one_of(*zeros, {int8, int32})),
            label(*zeros) + " does not suit the scales");
    layout.zero_points = {zeros, zeros->type->dtype.value_or(int8), layout.scales.columns};
  }
  claim_groups(candidate, layout);
  finish(candidate, layout);
  return true;
}

bool recognise_expert_blocks(Candidate& candidate) {
  const std::string& name = candidate.codes.name;
  const bool is_transposed = name.ends_with("_blocks");
  if (!is_transposed && !name.ends_with(".blocks")) return false;
  const std::string stem = name.substr(0, name.size() - std::string_view("blocks").size());
  if (!is_one_of(candidate.codes, {uint8}) || candidate.find(stem + "scales") == nullptr)
    return false;
  candidate.name = stem.substr(0, stem.size() - 1);
  candidate.quantization.scheme = "mxfp4";
  const InputTensor& scales = candidate.claim_required(stem + "scales");

  // The codes are [..., rows, groups, 16], and the scales [..., rows, groups].
  Dims expected = scales.shape;
  expected.push_back(16);
  const std::size_t rank = scales.shape.size();
  require(
      rank >= 2 && candidate.codes.shape == expected && is_one_of(scales, {uint8, float8_e8m0fnu}),
      "its blocks and its scales do not suit each other");
  require(candidate.codes.strides == nullptr && !candidate.codes.is_column_major,
          "its blocks are not contiguous");
  require_short_rows(scales.shape[rank - 1]);
  const std::int64_t rows = scales.shape[rank - 2];
  const std::int64_t groups = scales.shape[rank - 1];
  candidate.shape = scales.shape;
  candidate.shape[rank - 1] = groups * 32;

  ScaledCodes layout{{&candidate.codes, float4_e2m1fn, groups * 32, Packing::along_rows},
                     scales_matrix(scales)};
  layout.codes.joins_last_axes = true;
  layout.scales.columns = groups;
  layout.block_columns = 32;
  // transformers wants each expert's matrix transposed.
  if (is_transposed) {
    std::swap(candidate.shape[rank - 2], candidate.shape[rank - 1]);
    std::swap(layout.block_rows, layout.block_columns);
    layout.plane_rows = groups * 32;
    layout.codes.packing = Packing::down_columns;
    layout.codes.columns = layout.scales.columns = rows;
    layout.codes.is_transposed = layout.scales.is_transposed = true;
  }
  candidate.finish(layout);
  return true;
}

}  // namespace crosscast::formats
