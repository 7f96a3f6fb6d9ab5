#include "crosscast/formats/convert_file.hpp"

#include <algorithm>
#include <deque>
#include <system_error>
#include <utility>

#include "crosscast/formats/detail/worded_conversion.hpp"
#include "io/file_error.hpp"
#include "io/output_folder.hpp"
#include "model/folder.hpp"
#include "model/model.hpp"
#include "model/model_config.hpp"
#include "work/folder_plan.hpp"
#include "work/metadata.hpp"
#include "work/selection.hpp"
#include "work/tensor_file.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

/// What both kinds of output start from.
class Job {
 public:
  Job(const Runtime& runtime, const fs::path& input, fs::path output, const ConvertOptions& options,
      detail::Interface interface = &Wording::native)
      : cpu_(runtime.cpu()),
        output_(std::move(output)),
        options_(options),
        interface_(interface),
        model_(open_model(cpu_, input, {options.input_dtype, looks_through_scales(options)})) {}

  /// A name with an unknown extension is more likely a mistake than a folder, unless the input is
  /// one.
  bool is_for_folder() const {
    if (find_format(output_) != nullptr || output_.empty()) return false;
    std::error_code ignored;
    return !model_.is_one_file || !output_.has_extension() || fs::is_directory(output_, ignored);
  }

  ConvertSummary write_file() {
    const OutputPath path = resolve_output(output_);
    const FileFormat& format = output_format(output_);
    if (options_.quantize && !format.is_safetensors())
      fail(ErrorCode::invalid_argument, output_,
           "cannot hold a quantised model; write a folder or a .safetensors file");
    if (!format.has_one_tensor || options_.only.empty()) require_only_numbers();
    Selection selection = select_tensors(cpu_, model_, options_, format.has_one_tensor);
    check_config_beside(selection);
    if (path.is_link) {
      selection.warnings.emplace_back(
          about(output_, "is a symbolic link, so the file that was written is " +
                             printable(path.target.native())));
    }
    std::deque<std::string> kept;
    ComponentSelection& first = selection.components.front();
    // The settings of a model that stays quantised must go along, since its config does not.
    if (!model_.is_one_file && first.new_settings.is_null() && !first.is_all_dequantized) {
      first.new_settings = quantization_settings(model_, *first.component);
      const bool is_decoded = format.has_one_tensor && looks_through_scales(options_);
      if (!first.new_settings.is_null() && !format.is_safetensors() && !is_decoded)
        selection.warnings.emplace_back(
            about(output_, "cannot hold the quantization_config, which its codes may need"));
    }
    const std::string_view metadata =
        first.shards.empty()
            ? ""
            : metadata_for(first, *first.shards.front().shard, /*is_in_folder=*/false, kept);
    std::vector<OutputTensor> tensors = selection.take_tensors();
    fit_to_format(cpu_, tensors, format, options_.raw);

    const TensorFile file(format, std::move(tensors), 0, metadata, output_);
    ProgressMeter meter(options_.on_progress, file.input_bytes(), output_);
    file.write(path, conversion(file.tensors().size() > 1), meter,
               [&] { model_.require_unchanged(); });
    count(file);
    std::error_code ignored;
    const auto size = format.archive != nullptr
                          ? static_cast<std::int64_t>(fs::file_size(path.target, ignored))
                          : file.size();
    return summary(std::move(selection), model_.file_bytes(), size);
  }

  /// Without `write_shards`, it writes them itself.
  ConvertSummary write_folder(const detail::ShardWriter& write_shards = {}) {
    require_only_numbers();
    Selection selection = select_tensors(cpu_, model_, options_);
    if (is_inside_input()) {
      selection.warnings.emplace_back(about(output_,
                                            "is inside the input, so later commands on that will "
                                            "take it for a part of the model; move it out"));
    }
    const FolderPlan plan(cpu_, model_, selection, options_, output_);
    std::int64_t total = plan.copied_bytes();
    for (const TensorFile& shard : plan.shards()) {
      total += write_shards ? 0 : shard.input_bytes();
      count(shard);
    }

    ProgressMeter meter(options_.on_progress, total, output_);
    OutputFolder folder(output_, plan.size());
    if (write_shards) {
      write_shards(folder.draft(), std::ssize(plan.shards()));
      plan.require_shards(folder.draft());
    } else {
      for (std::size_t k = 0; k < plan.shards().size(); ++k)
        plan.write_shard(k, folder.draft(), conversion(true), meter);
    }
    plan.write_other_files(folder.draft(), meter);
    model_.require_unchanged();
    meter.report();
    folder.commit();
    return summary(std::move(selection), model_.file_bytes() + plan.copied_bytes(), plan.size());
  }

  void write_shard(const fs::path& draft, std::size_t number) {
    Selection selection = select_tensors(cpu_, model_, options_);
    const FolderPlan plan(cpu_, model_, selection, options_, output_);
    ProgressMeter meter(options_.on_progress,
                        number < plan.shards().size() ? plan.shards()[number].input_bytes() : 0,
                        output_);
    plan.write_shard(number, draft, conversion(true), meter);
  }

 private:
  /// The output would lack the others, and it may be about to replace the input.
  void require_only_numbers() const {
    model_.require_only_numbers("the output would lack them; pick one of the others with " +
                                option("only") + ", and write it to a .npy file");
  }

  /// A loader goes by the config beside a file of weights, which writing one file does not change.
  void check_config_beside(Selection& selection) const {
    std::error_code ignored;
    if (!has_standard_name(output_) || !fs::exists(output_.parent_path() / config_name, ignored))
      return;
    if (options_.quantize) {
      fail(ErrorCode::invalid_argument, output_,
           "would lie beside a config.json that does not describe these scales, so a loader would "
           "misread it; convert the whole folder into a new one, or choose a name that no loader "
           "looks for");
    }
    const bool is_in_place = std::ranges::any_of(
        model_.components.front().shards,
        [&](const Shard& shard) { return fs::equivalent(shard.file->path(), output_, ignored); });
    if (is_in_place && !selection.components.front().dequantized_modules.empty()) {
      selection.warnings.emplace_back(about(output_,
                                            "is no longer quantised, so remove the "
                                            "quantization_config from the config.json beside it"));
    }
  }

  bool is_inside_input() const {
    std::error_code ignored;
    const fs::path way = fs::relative(fs::absolute(output_, ignored), model_.path, ignored);
    return !model_.is_one_file && !way.empty() && *way.begin() != "..";
  }

  Conversion conversion(bool has_several) {
    return {options_.device ? *options_.device : cpu_.runtime().default_device(),
            options_.mode,
            options_.rounding,
            !model_.is_nameless(),
            has_several,
            &zeros_};
  }

  void count(const TensorFile& file) {
    summary_.tensors += std::ssize(file.tensors());
    for (const OutputTensor& tensor : file.tensors()) {
      summary_.converted += tensor.is_converted() ? 1 : 0;
      summary_.quantized += tensor.encoder ? 1 : 0;
      summary_.dequantized += tensor.source->quantization != nullptr ? 1 : 0;
    }
  }

  ConvertSummary summary(Selection selection, std::int64_t input_bytes, std::int64_t output_bytes) {
    summary_.input_bytes = input_bytes;
    summary_.output_bytes = output_bytes;
    summary_.left = std::move(selection.left);
    // A few small values always vanish. This many means that the dtype does not suit them.
    if (zeros_.became_zero > zeros_.values / 4) {
      const Wording warning =
          std::to_string(zeros_.became_zero) + " of the " + std::to_string(zeros_.values) +
          " converted values became zero; to keep small weights, give them scales with " +
          option("quantize");
      selection.warnings.push_back(about(model_.path, "") + warning);
    }
    for (const Wording& warning : selection.warnings)
      summary_.warnings.push_back(warning.*interface_);
    return std::move(summary_);
  }

  Device cpu_;
  fs::path output_;
  const ConvertOptions& options_;
  detail::Interface interface_;  ///< Of the warnings.
  Model model_;
  ZeroCounts zeros_;
  ConvertSummary summary_;
};

}  // namespace

ConvertSummary convert_file(const Runtime& runtime, const fs::path& input, const fs::path& output,
                            const ConvertOptions& options) {
  Job job(runtime, input, output, options);
  return job.is_for_folder() ? job.write_folder() : job.write_file();
}

}  // namespace crosscast::formats

namespace crosscast::detail {

formats::ConvertSummary convert_for(Interface interface, const Runtime& runtime,
                                    const std::filesystem::path& input,
                                    const std::filesystem::path& output,
                                    const formats::ConvertOptions& options,
                                    const ShardWriter& write_shards) {
  formats::Job job(runtime, input, output, options, interface);
  if (job.is_for_folder()) return job.write_folder(write_shards);
  if (write_shards)
    formats::fail(ErrorCode::invalid_argument, output,
                  "names a file, and only the shards of a folder can be shared out");
  return job.write_file();
}

void convert_shard(const Runtime& runtime, const std::filesystem::path& input,
                   const std::filesystem::path& output, const formats::ConvertOptions& options,
                   const std::filesystem::path& draft, std::int64_t number) {
  formats::Job(runtime, input, output, options).write_shard(draft, number);
}

}  // namespace crosscast::detail
