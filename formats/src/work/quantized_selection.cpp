#include "work/quantized_selection.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include "io/file_error.hpp"
#include "model/folder.hpp"
#include "model/linear_layers.hpp"
#include "model/model_config.hpp"
#include "work/patterns.hpp"

namespace crosscast::formats {
namespace {

/// The rows that are quantised together must fit the budget.
constexpr std::int64_t largest_band = 1 << 23;

bool is_quantizable(std::optional<DType> dtype) {
  return dtype == float32 || dtype == float16 || dtype == bfloat16;
}

class Chooser {
 public:
  Chooser(const Device& cpu, const Model& model, const ConvertOptions& options)
      : model_(model), options_(options), recipe_(cpu, options) {
    if (options.dtype && !is_quantizable(options.dtype))
      refuse("beside " + option("quantize") + ", " + option("dtype") +
             " is what the weights are quantised from, so it must be float32, float16 or bfloat16");
    if (options.raw)
      refuse(raw_option() + " would quantise codes as if they were weights, so leave it out");
  }

  void choose(ComponentSelection& selection) {
    const Component& component = *selection.component;
    const Json config = read_config(model_, component);
    const std::string whole_reason = reason_for(component, config);
    if (whole_reason.empty() && !component.quantized.empty() && !selection.is_all_dequantized) {
      refuse((component.folder.empty()
                  ? ""
                  : "its folder " + in_quotes(component.folder.native()) + ' ') +
             "is quantised already, as " + component.quantized.front().quantization->scheme +
             "; add " + option("dtype", "bfloat16") + " to quantise it anew by way of that type" +
             (component.folder.empty() ? "" : ", or move that folder out"));
    }
    std::vector<std::string_view> left;
    std::vector<std::string_view> quantized;
    groups_.clear();
    has_other_dtype_ = false;
    for (ShardSelection& shard : selection.shards) {
      for (OutputTensor& tensor : shard.tensors) {
        const std::string_view name =
            std::string_view(tensor.source->name).substr(component.prefix.size());
        const std::string reason =
            whole_reason.empty() ? reason_for(tensor, name, config) : whole_reason;
        reason.empty() ? add_encoder(tensor, name) : leave(*tensor.source, reason);
        if (name.ends_with(weight_suffix))
          (reason.empty() ? quantized : left)
              .push_back(name.substr(0, name.size() - weight_suffix.size()));
      }
    }
    if (quantized.empty()) return;
    require_free_names(selection);
    selection.new_settings = recipe_.settings(ignored_modules(left, quantized, config));
    // transformers otherwise decodes the weights at the model's first call. But `generate` calls an
    // encoder before that, and many models look for each `weight`, which a packed one lacks.
    if (recipe_.is_packed() || member_of(config, "is_encoder_decoder") == true)
      selection.new_settings["dequantize"] = true;
    selection.must_load_as_bfloat16 = recipe_.loads_as_bfloat16() && has_other_dtype_;
  }

  std::vector<LeftTensors> finish() && {
    if (misshapen_elements_ > quantized_elements_)
      refuse_rows("most of its linear layers have rows that are");
    if (quantized_elements_ == 0)
      refuse(
          "has no weights of linear layers to quantise; those are matrices of float32, float16 or "
          "bfloat16 named *.weight, and " +
          option("only") + " names others");
    return std::move(left_);
  }

 private:
  /// Why none of it is quantised. Empty if some may be.
  static std::string reason_for(const Component& component, const Json& config) {
    if (!component.shards.empty() && is_adapter(component.shards.front().name))
      return "an adapter's";
    if (component.is_extra) return "beside the model's own weights";
    const bool is_foreign = !component.folder.empty() && member_of(config, "model_type").is_null();
    return is_foreign ? "in a part that transformers does not load" : "";
  }

  std::string reason_for(const OutputTensor& tensor, std::string_view name, const Json& config) {
    const InputTensor& source = *tensor.source;
    const bool is_named = !options_.only.empty();
    if (matches_any(options_.skip, source)) return "skipped";
    if (is_named && !matches_any(options_.only, source)) return "not among those that were named";
    const std::string_view usual = reason_to_leave(name, source.shape, config);
    const bool is_matrix = source.shape.size() == 2 && name.ends_with(weight_suffix);
    if (!usual.empty() && !(is_named && is_matrix)) return std::string(usual);
    if (usual == "embeddings")
      refuse(label(source) +
             " is an embedding, and loaders take only linear layers quantised; leave it out with " +
             option("skip"));
    const bool predicts_tokens =
        name.ends_with("lm_head.weight") ||
        (usual == "output heads" && member_of(config, "vocab_size") == source.shape[0]);
    if (predicts_tokens && member_of(config, "tie_word_embeddings") == true)
      refuse(
          label(source) +
          " is tied to the embeddings, which a loader would put in its place; leave it out with " +
          option("skip"));
    if (is_conv1d(name, source.shape, config)) {
      refuse(label(source) +
             " belongs to a Conv1D layer, as in GPT-2, and loaders take only linear layers "
             "quantised; shrink this model with " +
             option("dtype", "bfloat16") + " instead");
    }
    if (!is_named && !recipe_.suits_experts() && is_fused_expert(name, config)) {
      refuse("is a mixture of experts, which transformers cannot load as " +
             std::string(recipe_.scheme()) +
             "; use fp8, fp8-tensor, int4 or mxfp4, or name the layers with " + option("only") +
             " to write it for another loader");
    }
    if (!is_quantizable(tensor.type->dtype)) return "not float32, float16 or bfloat16";
    if (element_count(source.shape) == 0) return "empty";
    const std::int64_t length = source.shape[1];
    if (length > longest_row || length * recipe_.band_rows() > largest_band)
      refuse(label(source) + " has rows past the limit of " +
             std::to_string(std::min(longest_row, largest_band / recipe_.band_rows())) +
             " elements; leave it out with " + option("skip"));

    common_length_ = std::gcd(common_length_, length);
    if (length % recipe_.row_multiple() == 0) return {};
    if (is_named)
      refuse_rows(label(source) + " has rows of " + std::to_string(length) + ", which is");
    misshapen_elements_ += element_count(source.shape);
    return "rows that are not a multiple of " + std::to_string(recipe_.row_multiple());
  }

  void add_encoder(OutputTensor& tensor, std::string_view name) {
    const DType dtype = tensor.type->dtype.value_or(float32);
    has_other_dtype_ |= dtype != bfloat16;
    std::shared_ptr<MagnitudeGroup> group;
    if (recipe_.needs_largest_magnitude()) {
      auto& known = groups_[{
          recipe_.shares_largest_magnitude() ? fused_name(name) : std::string(name), dtype.id()}];
      if (!known) known = std::make_shared<MagnitudeGroup>(MagnitudeGroup{.dtype = dtype});
      known->members.push_back(tensor.source);
      group = known;
    }
    tensor.encoder =
        std::make_shared<Encoder>(recipe_, tensor.source->shape, dtype, std::move(group));
    quantized_elements_ += element_count(tensor.source->shape);
  }

  void leave(const InputTensor& tensor, const std::string& reason) {
    auto group = std::ranges::find(left_, reason, &LeftTensors::reason);
    if (group == left_.end()) group = left_.insert(group, {reason});
    group->names.push_back(tensor.name);
  }

  void require_free_names(const ComponentSelection& selection) const {
    std::set<std::string_view> names;
    for (const ShardSelection& shard : selection.shards) {
      for (const OutputTensor& tensor : shard.tensors) names.insert(tensor.source->name);
    }
    for (const ShardSelection& shard : selection.shards) {
      for (const OutputTensor& tensor : shard.tensors) {
        for (const Encoder::Part& part :
             tensor.encoder ? std::span(tensor.encoder->parts()) : std::span<Encoder::Part>()) {
          const std::string name = tensor.source->name + std::string(part.suffix);
          if (name != tensor.source->name && names.contains(name))
            refuse("has a tensor " + in_quotes(name) + " already, and quantising needs that name");
        }
      }
    }
  }

  [[noreturn]] void refuse_rows(const std::string& subject) const {
    const std::int64_t group = std::gcd(common_length_, 128);
    const Wording remedy = recipe_.takes_group_size() && group >= 8
                               ? option_set_to("group_size") + std::to_string(group)
                               : option("quantize", "fp8") + " or " + option("quantize", "int8") +
                                     ", which take any length";
    refuse(subject + " not a multiple of " + std::to_string(recipe_.row_multiple()) + ", as " +
           std::string(recipe_.scheme()) + " needs; use " + remedy);
  }

  [[noreturn]] void refuse(const Wording& cause) const {
    fail(ErrorCode::invalid_argument, model_.path, cause);
  }

  const Model& model_;
  const ConvertOptions& options_;
  Recipe recipe_;
  std::map<std::pair<std::string, xc_dtype>, std::shared_ptr<MagnitudeGroup>> groups_;
  bool has_other_dtype_ = false;  ///< Than bfloat16, among the component's quantised weights.
  std::vector<LeftTensors> left_;
  std::int64_t quantized_elements_ = 0;
  std::int64_t misshapen_elements_ = 0;
  std::int64_t common_length_ = 0;  ///< The greatest divisor of the rows of all linear layers.
};

}  // namespace

void choose_quantized(const Device& cpu, const Model& model, const ConvertOptions& options,
                      Selection& selection) {
  Chooser chooser(cpu, model, options);
  for (ComponentSelection& component : selection.components) chooser.choose(component);
  selection.left = std::move(chooser).finish();
}

}  // namespace crosscast::formats
