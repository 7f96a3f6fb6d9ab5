#include "work/selection.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <utility>

#include "io/file_error.hpp"
#include "work/patterns.hpp"
#include "work/quantized_selection.hpp"

namespace crosscast::formats {
namespace {

class Selector {
 public:
  Selector(const Model& model, const ConvertOptions& options)
      : model_(model),
        options_(options),
        wanted_(options.dtype ? &element_type_of(*options.dtype) : nullptr) {}

  Selection select(bool picks_one) && {
    result_.warnings.assign(model_.warnings.begin(), model_.warnings.end());
    if (model_.is_nameless()) {
      select_lone_array(model_.components.front());
      return std::move(result_);
    }
    check_patterns();
    for (const Component& component : model_.components) select_from(component, picks_one);
    if (picks_one) require_one();

    if (!passed_over_.empty()) {
      warn("left " + some_names(passed_over_, &InputTensor::name) + " unchanged: types such as " +
           std::string(passed_over_.front()->type->name) + " are converted only if " +
           option("only") + " names them");
    } else if (wanted_ != nullptr && !is_dtype_applied_) {
      warn(option("dtype") + " applied to no tensor; those that are not floating-point need " +
           option("only"));
    }
    return std::move(result_);
  }

 private:
  void select_lone_array(const Component& component) {
    const Shard& shard = component.shards.front();
    const InputTensor& tensor = shard.contents.tensors.front();
    if (!options_.only.empty() || !options_.skip.empty()) {
      warn(option("only") + " and " + option("skip") + " have no effect on a .npy input");
    }
    result_.components.push_back(
        {&component,
         {{&shard, {{&tensor, wanted_ != nullptr ? converted(tensor) : tensor.type}}}}});
  }

  /// The wanted type, if the tensor can have it.
  const ElementType* converted(const InputTensor& tensor) const {
    if (!tensor.type->is_convertible()) {
      refuse("cannot convert " + std::string(tensor.type->name) + " to " +
             std::string(wanted_->name) + "; leave out " + option("dtype") +
             (tensor.type->is_complex()
                  ? ", or save the real and imaginary parts as arrays of their own"
                  : ""));
    }
    // Long doubles reach a plugin's dtype by way of float64, which would change large integers.
    const DType carrier = wanted_->dtype.value_or(float64).carrier();
    if (tensor.type->is_long_double() && wanted_->is_from_plugin() &&
        (carrier == int64 || carrier == uint64)) {
      refuse("cannot convert longdouble to " + std::string(wanted_->name) +
             " in one step; convert it to " + std::string(carrier.name()) + " first");
    }
    return wanted_;
  }

  void select_from(const Component& component, bool picks_one) {
    ComponentSelection& selection = result_.components.emplace_back(ComponentSelection{&component});
    for (const InputTensor& whole : component.quantized) {
      if (!is_decoded(whole)) continue;
      const std::string name = whole.name.substr(component.prefix.size());
      selection.dequantized_modules.push_back(name.substr(0, name.rfind('.')));
    }
    selection.is_all_dequantized =
        !component.quantized.empty() &&
        selection.dequantized_modules.size() == component.quantized.size();
    std::set<const InputTensor*> dropped;
    if (selection.is_all_dequantized)
      dropped.insert(component.leftovers.begin(), component.leftovers.end());

    for (const Shard& shard : component.shards) {
      if (shard.is_context) continue;
      std::vector<OutputTensor>& tensors =
          selection.shards.emplace_back(ShardSelection{&shard}).tensors;
      tensors.reserve(picks_one ? 1 : shard.contents.tensors.size());
      for (const InputTensor& stored : shard.contents.tensors) {
        const bool is_part = stored.whole != nullptr && is_decoded(*stored.whole);
        if (is_part ? stored.whole->quantization->parts.front() != &stored
                    : dropped.contains(&stored))
          continue;
        const InputTensor& tensor = is_part ? *stored.whole : stored;
        if (!picks_one || is_chosen(tensor)) tensors.push_back({&tensor, type_for(tensor)});
      }
    }
  }

  const ElementType* type_for(const InputTensor& tensor) {
    if (wanted_ == nullptr || !is_chosen(tensor)) return tensor.type;
    const bool is_named = !options_.only.empty() && !options_.quantize;
    // The scales of a tensor that stays quantised must stay as they are too.
    if (tensor.whole != nullptr && (!is_named || matches_any(options_.skip, *tensor.whole)))
      return tensor.type;
    if (is_named || tensor.type->is_ordinary_float() || tensor.type->is_long_double()) {
      is_dtype_applied_ = true;
      return converted(tensor);
    }
    if (!is_whole_number(*tensor.type)) passed_over_.push_back(&tensor);
    return tensor.type;
  }

  static bool is_whole_number(const ElementType& type) {
    return std::string_view("biu").find(type.npy_kind) != std::string_view::npos;
  }

  bool is_decoded(const InputTensor& whole) const { return wanted_ != nullptr && is_chosen(whole); }

  /// When quantising, the patterns choose only what is quantised.
  bool is_chosen(const InputTensor& tensor) const {
    return options_.quantize || ((options_.only.empty() || matches_any(options_.only, tensor)) &&
                                 !matches_any(options_.skip, tensor));
  }

  /// One pattern may miss, as it does in most shards of a checkpoint. If every --only does, the
  /// command would do nothing that was asked.
  void check_patterns() {
    if (options_.only.empty() && options_.skip.empty()) return;
    std::vector<const InputTensor*> all;
    for (const Component& component : model_.components) {
      for (const Shard& shard : component.shards) {
        for (const InputTensor& tensor : shard.contents.tensors) {
          if (!shard.is_context) all.push_back(&tensor);
        }
      }
    }
    const std::size_t misses = warn_of_misses("only", options_.only, all);
    if (misses > 0 && misses == options_.only.size()) {
      refuse("no tensor matches " + pattern_option("only", options_.only.front()) +
             (misses > 1 ? " or the other patterns" : "") + "; it has " +
             (all.empty() ? "none" : some_names(all, &InputTensor::name)));
    }
    warn_of_misses("skip", options_.skip, all);
  }

  std::size_t warn_of_misses(const std::string& name, const std::vector<std::string>& patterns,
                             std::span<const InputTensor* const> all) {
    std::size_t misses = 0;
    for (const std::string& pattern : patterns) {
      const auto is_hit = [&](const InputTensor* tensor) {
        return matches(pattern, *tensor) ||
               (tensor->whole != nullptr && matches(pattern, *tensor->whole));
      };
      if (std::ranges::any_of(all, is_hit)) continue;
      warn("no tensor matches " + pattern_option(name, pattern));
      ++misses;
    }
    return misses;
  }

  void require_one() const {
    std::vector<const InputTensor*> chosen;
    for (const OutputTensor& tensor : Selection(result_).take_tensors())
      chosen.push_back(tensor.source);
    const std::string rule = "a .npy output holds exactly one tensor, but ";
    if (chosen.empty())
      refuse(rule + (options_.skip.empty() ? "there is none" : option("skip") + " leaves none"));
    if (chosen.size() > 1) {
      refuse(rule + "there are " + some_names(chosen, &InputTensor::name) + "; pick one with " +
             option("only"));
    }
  }

  void warn(const Wording& message) {
    result_.warnings.push_back(about(model_.path, "") + message);
  }
  [[noreturn]] void refuse(const Wording& cause) const {
    fail(ErrorCode::invalid_argument, model_.path, cause);
  }

  const Model& model_;
  const ConvertOptions& options_;
  const ElementType* wanted_;  ///< Null without a dtype.
  std::vector<const InputTensor*> passed_over_;
  bool is_dtype_applied_ = false;
  Selection result_;
};

}  // namespace

std::vector<OutputTensor> Selection::take_tensors() {
  std::vector<OutputTensor> all;
  for (ComponentSelection& component : components) {
    for (ShardSelection& shard : component.shards) {
      std::vector<OutputTensor> own = std::move(shard.tensors);
      if (all.empty()) std::swap(all, own);
      all.insert(all.end(), own.begin(), own.end());
    }
  }
  return all;
}

Selection select_tensors(const Device& cpu, const Model& model, const ConvertOptions& given,
                         bool picks_one) {
  ConvertOptions options = given;
  if (options.quantize) {
    complete_layer_names(options.only, model);
    complete_layer_names(options.skip, model);
  }
  Selection selection = Selector(model, options).select(picks_one);
  if (options.quantize) {
    choose_quantized(cpu, model, options, selection);
  } else if (options.group_size) {
    fail(ErrorCode::invalid_argument, model.path,
         option("group_size") + " needs " + option("quantize", "int4"));
  }
  return selection;
}

}  // namespace crosscast::formats
