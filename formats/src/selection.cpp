#include "selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "file_error.hpp"
#include "tile_converter.hpp"

namespace crosscast::formats {
namespace {

/// A whole name matches itself, so that one with brackets needs no escapes.
bool matches(const std::string& pattern, std::string name) {
  if (pattern == name) return true;
  std::ranges::replace(name, '\0', '\1');  // fnmatch would stop there.
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches_any(const std::vector<std::string>& patterns, const InputTensor& tensor) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return matches(pattern, tensor.name); });
}

/// `"a", "b", "c" and 7 more`
std::string some_names(std::span<const InputTensor* const> tensors) {
  constexpr std::size_t shown = 3;
  std::string names;
  for (const InputTensor* tensor : tensors.first(std::min(shown, tensors.size()))) {
    if (!names.empty()) names += ", ";
    names += in_quotes(tensor->name);
  }
  if (tensors.size() > shown) names += " and " + std::to_string(tensors.size() - shown) + " more";
  return names;
}

class Selector {
 public:
  Selector(std::span<const InputTensor> tensors, const std::filesystem::path& input,
           const ConvertOptions& options)
      : input_(input),
        options_(options),
        wanted_(options.dtype ? &element_type_of(*options.dtype) : nullptr) {
    for (const InputTensor& tensor : tensors) all_.push_back(&tensor);
  }

  Selection select(FileFormat from, FileFormat to) && {
    if (from == FileFormat::npy) {
      select_from_npy(*all_.front());
    } else {
      select_from_safetensors(to);
    }
    for (OutputTensor& tensor : result_.tensors) {
      tensor.type = &as_stored_in(*tensor.type, to == FileFormat::npy);
      require_storable(tensor, to);
      if (tensor.type->is_packed() && tensor.type != tensor.source->type) require_packable(tensor);
    }
    return std::move(result_);
  }

 private:
  void select_from_npy(const InputTensor& tensor) {
    if (!options_.only.empty() || !options_.skip.empty()) {
      warn(option("only") + " and " + option("skip") + " have no effect on a .npy input");
    }
    if (wanted_ != nullptr && !tensor.type->is_convertible()) {
      refuse("cannot convert " + std::string(tensor.type->name) + " to " +
             std::string(wanted_->name) + "; leave out " + option("dtype") +
             (tensor.type->is_complex()
                  ? ", or save the real and imaginary parts as arrays of their own"
                  : ""));
    }
    if (options_.dtype && tensor.type->is_long_double()) require_long_double_route(*options_.dtype);
    result_.tensors.push_back({&tensor, wanted_ != nullptr ? wanted_ : tensor.type});
  }

  /// Long doubles reach a plugin's dtype by way of float64, which would change large integers.
  void require_long_double_route(DType dtype) const {
    const DType carrier = dtype.carrier();
    if (dtype.is_builtin() || (carrier != int64 && carrier != uint64)) return;
    refuse("cannot convert longdouble to " + std::string(dtype.name()) +
           " in one step; convert it to " + std::string(carrier.name()) + " first");
  }

  void select_from_safetensors(FileFormat to) {
    check_patterns();
    std::vector<const InputTensor*> kept = all_;
    if (to == FileFormat::npy) {
      std::erase_if(kept, [&](const InputTensor* tensor) { return !is_chosen(*tensor); });
      require_one(kept);
    }

    std::vector<const InputTensor*> passed_over;
    bool is_dtype_applied = false;
    for (const InputTensor* tensor : kept) {
      const bool is_asked = wanted_ != nullptr && is_chosen(*tensor);
      const bool applies =
          is_asked && (!options_.only.empty() || tensor->type->is_ordinary_float());
      if (is_asked && !applies && !is_whole(*tensor->type)) passed_over.push_back(tensor);
      is_dtype_applied |= applies;
      result_.tensors.push_back({tensor, applies ? wanted_ : tensor->type});
    }

    if (!passed_over.empty()) {
      warn("left " + some_names(passed_over) + " unchanged: types such as " +
           std::string(passed_over.front()->type->name) + " are converted only if " +
           option("only") + " names them");
    } else if (wanted_ != nullptr && !is_dtype_applied) {
      warn(option("dtype") + " applied to no tensor; those that are not floating-point need " +
           option("only"));
    }
  }

  static bool is_whole(const ElementType& type) {
    return std::string_view("biu").find(type.npy_kind) != std::string_view::npos;
  }

  bool is_chosen(const InputTensor& tensor) const {
    return (options_.only.empty() || matches_any(options_.only, tensor)) &&
           !matches_any(options_.skip, tensor);
  }

  /// One pattern may miss, as it does in most shards of a checkpoint. If every --only does, the
  /// command would do nothing that was asked.
  void check_patterns() {
    const std::size_t misses = warn_of_misses("only", options_.only);
    if (misses > 0 && misses == options_.only.size()) {
      refuse("no tensor matches " + pattern_option("only", options_.only.front()) +
             (misses > 1 ? " or the other patterns" : "") + "; it has " +
             (all_.empty() ? "none" : some_names(all_)));
    }
    warn_of_misses("skip", options_.skip);
  }

  std::size_t warn_of_misses(const std::string& name, const std::vector<std::string>& patterns) {
    std::size_t misses = 0;
    for (const std::string& pattern : patterns) {
      const auto is_hit = [&](const InputTensor* tensor) { return matches(pattern, tensor->name); };
      if (std::ranges::any_of(all_, is_hit)) continue;
      warn("no tensor matches " + pattern_option(name, pattern));
      ++misses;
    }
    return misses;
  }

  void require_one(std::span<const InputTensor* const> chosen) const {
    const std::string rule = "a .npy output holds exactly one tensor, but ";
    if (chosen.empty()) {
      refuse(rule + (all_.empty() ? "there is none" : option("skip") + " leaves none"));
    }
    if (chosen.size() > 1) {
      refuse(rule + "there are " + some_names(chosen) + "; pick one with " + option("only"));
    }
  }

  void require_storable(const OutputTensor& tensor, FileFormat to) const {
    const ElementType& type = *tensor.type;
    if (to == FileFormat::npy || !type.safetensors_name.empty()) return;
    if (type.is_from_plugin()) {
      refuse("safetensors cannot hold " + std::string(type.name) +
             ", which is a plugin's dtype; write a .npy file, or choose a built-in type with " +
             option("dtype"));
    }
    const Wording remedy =
        type.is_convertible()
            ? "choose a type with " + option("dtype") +
                  (type.npy_kind == ElementType::npy_raw ? ", or write a .npy file" : "")
            : "write a .npy file";
    refuse(label(*tensor.source) + " is " + std::string(type.name) +
           ", which safetensors cannot hold; " + remedy);
  }

  void require_packable(const OutputTensor& tensor) const {
    const InputTensor& source = *tensor.source;
    const std::string subject =
        "safetensors packs " + std::string(tensor.type->name) + ", so " + label(source);
    if (const std::int64_t count = element_count(source.shape);
        count % 8 * tensor.type->bits % 8 != 0) {
      refuse(subject + " must fill whole bytes, which its " + std::to_string(count) +
             " elements do not; write a .npy file");
    }
    if (needs_transposing(source))
      refuse(subject +
             " must be in row-major order; convert it to a .npy file first, which reorders it");
  }

  void warn(const Wording& message) {
    result_.warnings.push_back(
        about(input_, options_.is_from_python ? message.python : message.native));
  }
  [[noreturn]] void refuse(const Wording& cause) const {
    fail(ErrorCode::invalid_argument, input_, cause);
  }

  const std::filesystem::path& input_;
  const ConvertOptions& options_;
  const ElementType* wanted_;  ///< Null without a dtype.
  std::vector<const InputTensor*> all_;
  Selection result_;
};

}  // namespace

Selection select_tensors(std::span<const InputTensor> tensors, const std::filesystem::path& input,
                         FileFormat from, FileFormat to, const ConvertOptions& options) {
  return Selector(tensors, input, options).select(from, to);
}

}  // namespace crosscast::formats
