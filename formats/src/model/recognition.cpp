#include "model/recognition.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "crosscast/quantize.hpp"
#include "files/elements.hpp"
#include "model/candidate.hpp"
#include "model/model_config.hpp"

namespace crosscast::formats {
namespace {

bool recognise_blocks(Candidate& candidate) {
  const InputTensor* codes = &candidate.codes;
  const BlockType* block = codes->block_type;
  if (block == nullptr) return false;
  std::int64_t& length = candidate.shape[candidate.shape.size() - 1];
  length = length / block->bytes * block->elements;
  candidate.quantization.scheme = block->name;
  candidate.quantization.granule = block->elements;
  candidate.quantization.decode = [=](std::int64_t first, const Array& values, Mode mode) {
    const auto bytes = [&](std::int64_t count) { return count / block->elements * block->bytes; };
    dequantize_into(
        {block->name, read_array(values.device(), *codes, bytes(first), bytes(values.size()))},
        values, mode);
  };
  return true;
}

/// A layout that is only known by sight: the ends of the names of its codes, and of one other part.
struct OtherLayout {
  std::string_view codes;
  std::string_view companion;
  std::string_view scheme;
  /// Whether the names tell it from ordinary weights, even if the codes are stored as wide floats.
  bool may_be_wide = false;
};

constexpr auto other_layouts = std::to_array<OtherLayout>({
    {"weight", "SCB", "bitsandbytes int8"},
    {"weight", "scales", "MLX"},
    {"weight._data", "weight._scale", "quanto"},
    {"_weight_qdata", "_weight_scale", "torchao"},
    {"W_q", "scale", "HQQ"},
    {"W_q", "zero", "HQQ", true},
    {"q_weight", "q_scale", "EXL2"},
    {"trellis", "suh", "EXL3"},
    {"codes", "codebooks", "AQLM"},
    {"compressed", "bitmask", "sparse", true},
});

bool is_wide_float(const InputTensor& tensor) {
  return is_one_of(tensor, {float16, bfloat16, float32, float64});
}

/// Casting such codes would give nonsense, so they are known in order to be refused.
bool recognise_other(Candidate& candidate) {
  const std::string& name = candidate.codes.name;
  const bool is_wide = is_wide_float(candidate.codes);
  for (const auto& [codes, companion, scheme, may_be_wide] : other_layouts) {
    if (!name.ends_with(codes) || (is_wide && !may_be_wide)) continue;
    if (candidate.claim(name.substr(0, name.size() - codes.size()).append(companion)) == nullptr)
      continue;
    candidate.quantization.scheme = scheme;
    throw Undecodable{"that layout is not read"};
  }
  // In a quantised model, a matrix of bytes is codes unless it is a mask or some scales.
  const bool is_small = candidate.codes.type->bits <= 8 && !is_one_of(candidate.codes, {bool_});
  const auto says = [&](const char* word) {
    return candidate.leaf().find(word) != std::string_view::npos;
  };
  const bool is_code = !is_wide && candidate.codes.shape.size() >= 2 &&
                       (candidate.leaf() == "weight" ||
                        (is_small && !says("scale") && !says("mask") && !says("bias")));
  if (!is_code || candidate.hints.settings.is_null()) return false;
  candidate.quantization.scheme = std::string(candidate.codes.type->name) + " in a quantised model";
  throw Undecodable{"its scales were not found"};
}

constexpr std::array recognisers{recognise_blocks,        recognise_packed_weight,
                                 recognise_bitsandbytes,  recognise_scaled_weight,
                                 recognise_expert_blocks, recognise_gptq_or_awq,
                                 recognise_other};

bool recognise(Candidate& candidate) {
  try {
    if (std::ranges::none_of(recognisers, [&](auto recogniser) { return recogniser(candidate); }))
      return false;
    const Json& transforms = member_of(candidate.hints.settings, "transform_config");
    require(transforms.empty(),
            "the model's weights were also rotated, as its transform_config says");
    require(candidate.name == candidate.codes.name || !candidate.tensors.contains(candidate.name),
            "another tensor has that name already");
  } catch (const Undecodable& refusal) {
    candidate.quantization.problem = refusal.problem;
    if (candidate.tensors.contains(candidate.name)) candidate.name = candidate.codes.name;
  }
  return true;
}

/// A model may also have learnt vectors of these names.
bool is_leftover(const InputTensor& tensor, const Json& settings) {
  constexpr std::array<std::string_view, 7> leaves{
      "q_scale", "k_scale", "v_scale", "kv_scale", "k_zero_point", "v_zero_point", "scaled_fp8"};
  const bool has_cache_scheme = !member_of(settings, "kv_cache_scheme").is_null();
  return tensor.whole == nullptr && std::ranges::count(leaves, leaf_of(tensor.name)) > 0 &&
         (has_cache_scheme || element_count(tensor.shape) <= 2);
}

}  // namespace

bool may_be_quantized(const Component& component) {
  return std::ranges::any_of(component.shards, [](const Shard& shard) {
    return std::ranges::any_of(shard.contents.tensors, [](const InputTensor& tensor) {
      return !is_wide_float(tensor) || tensor.name.find("scale") != std::string::npos;
    });
  });
}

void find_quantized(const Device& cpu, Component& component, const Json& settings) {
  std::map<std::string_view, InputTensor*> tensors;
  Hints hints(settings);
  for (Shard& shard : component.shards) {
    for (InputTensor& tensor : shard.contents.tensors) tensors.emplace(tensor.name, &tensor);
    hints.is_from_comfyui |=
        shard.contents.metadata.find(in_quotes(comfyui_key)) != std::string::npos;
  }
  for (const auto& [name, codes] : tensors) {
    // No layout has names this long, and each try would copy one.
    constexpr std::size_t longest_name = 4096;
    if (codes->whole != nullptr || name.size() > longest_name) continue;
    Candidate candidate{cpu, tensors, hints, *codes};
    if (!recognise(candidate)) continue;

    const Quantization& quantization =
        component.quantizations.emplace_back(std::move(candidate.quantization));
    InputTensor& whole =
        component.quantized.emplace_back(InputTensor{.name = std::move(candidate.name),
                                                     .type = &element_type_of(float32),
                                                     .shape = candidate.shape,
                                                     .source = codes->source,
                                                     .quantization = &quantization});
    for (const InputTensor* part : quantization.parts) {
      tensors.at(part->name)->whole = &whole;
      whole.size_bytes += part->size_bytes;
    }
  }
  for (const auto& [name, tensor] : tensors) {
    if (!component.quantized.empty() && is_leftover(*tensor, settings))
      component.leftovers.push_back(tensor);
  }
}

}  // namespace crosscast::formats
