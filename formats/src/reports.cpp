#include "crosscast/formats/detail/reports.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <utility>

#include "crosscast/error.hpp"
#include "io/output_file.hpp"
#include "model/model.hpp"
#include "work/progress_meter.hpp"
#include "work/selection.hpp"
#include "work/statistics.hpp"
#include "work/tile_converter.hpp"
#include "work/tile_queue.hpp"
#include "work/values.hpp"

namespace crosscast::formats {
namespace {

using detail::Report;
using detail::TensorReport;

/// With each quantised tensor in place of its parts.
std::vector<const InputTensor*> tensors_of(const Model& model) {
  std::vector<const InputTensor*> all;
  for (const Component& component : model.components) {
    for (const Shard& shard : component.shards) {
      for (const InputTensor& tensor : shard.contents.tensors) {
        if (shard.is_context) break;
        if (tensor.whole == nullptr) {
          all.push_back(&tensor);
        } else if (tensor.whole->quantization->parts.front() == &tensor) {
          all.push_back(tensor.whole);
        }
      }
    }
  }
  return all;
}

TensorReport describe(const InputTensor& tensor) {
  const Quantization* quantization = tensor.quantization;
  if (quantization == nullptr)
    return {tensor.name, tensor.type->name, tensor.shape, tensor.size_bytes, ""};
  return {.name = tensor.name,
          .dtype = quantization->code_dtype
                       .value_or(quantization->parts.front()->type->dtype.value_or(uint8))
                       .name(),
          .shape = tensor.shape,
          .bytes = tensor.size_bytes,
          .scheme = quantization->scheme,
          .problem = quantization->problem};
}

/// Finds out why a tensor's values cannot be read, once for each scheme that only a plugin could
/// refuse.
class Obstacles {
 public:
  explicit Obstacles(const Device& cpu) : cpu_(cpu) {}

  std::string of(const InputTensor& tensor) {
    if (!tensor.type->is_convertible())
      return "values of " + std::string(tensor.type->name) + " cannot be read";
    if (tensor.quantization == nullptr) return "";
    if (!tensor.quantization->problem.empty()) return tensor.quantization->problem;
    const auto [known, is_new] = by_scheme_.try_emplace(tensor.quantization->scheme);
    if (is_new) known->second = decoding_problem(cpu_, tensor);
    return known->second;
  }

 private:
  Device cpu_;
  std::map<std::string, std::string> by_scheme_;
};

/// Gives the statistics of a tile, from its tensor's number, its first position and its values.
using Measure =
    std::function<Statistics(std::size_t number, std::int64_t first, const Array& values)>;

/// Reads the tensors, and gives `reports[k]` the measures of `tensors[k]`. The tiles are no smaller
/// than those of `least`.
void measure_all(const Device& cpu, std::span<OutputTensor> tensors,
                 std::span<TensorReport* const> reports, const ConvertOptions& options,
                 const std::filesystem::path& subject, const Budget& least,
                 const Measure& measure) {
  std::int64_t total = 0;
  for (std::size_t k = 0; k < tensors.size(); ++k) {
    tensors[k].offset = OutputTensor::only_read;
    total += tensors[k].source->size_bytes;
    reports[k]->measures.emplace();
  }
  ProgressMeter meter(options.on_progress, total, subject,
                      "was not read to its end: the work was cancelled");
  find_largest_magnitudes(cpu, tensors, meter);

  struct Unfinished {
    Statistics statistics;
    std::int64_t done = 0;
  };
  std::mutex mutex;
  std::map<std::size_t, Unfinished> unfinished;
  TileWork work = [&](const OutputTensor& tensor, const IterationSpace& tile) {
    const auto number = static_cast<std::size_t>(&tensor - tensors.data());
    const std::int64_t first = tile.offset(row_major);
    Statistics statistics =
        measure(number, first, read_values(cpu, *tensor.source, first, tile.size()));
    const std::scoped_lock lock(mutex);
    Unfinished& so_far = unfinished[number];
    so_far.statistics.add(std::move(statistics));
    so_far.done += tile.size();
    if (so_far.done == element_count(tensor.source->shape)) {
      reports[number]->measures = so_far.statistics.measures();
      unfinished.erase(number);
    }
    return std::nullopt;
  };
  const Budget own = budget_for(tensors, cpu);
  for_each_tile(
      tensors, least.buffer_size > own.buffer_size ? least : own, [&] { return work; },
      [&](std::int64_t bytes) { meter.add(bytes); });
}

/// What a conversion does to values, with those that do not fit saturated.
class Rehearsal {
 public:
  Rehearsal(const Device& cpu, const Model& model, const ConvertOptions& options)
      : conversion_{cpu, Mode::saturate, options.rounding, !model.is_nameless()},
        range_(options.dtype ? range_of(cpu, *options.dtype, options.rounding) : Range()) {}

  Statistics measure(const OutputTensor& tensor, std::int64_t first, const Array& values,
                     bool with_histogram) const {
    const DType dtype = tensor.type->dtype.value_or(values.dtype());
    Array others =
        dtype == values.dtype()
            ? values
            : values.to(dtype, conversion_.rounding_at(*tensor.source, first), Mode::saturate);
    try {
      if (tensor.encoder) others = dequantize(tensor.encoder->quantize(others)).reshape({-1});
    } catch (const ConversionError&) {  // NOLINT(bugprone-empty-catch): the statistics count what
                                        // is not finite.
    }
    return {first, values, others, range_, with_histogram};
  }

 private:
  Conversion conversion_;
  Range range_;
};

void add_metadata(Report& report, const Model& model) {
  try {
    report.metadata = metadata_of(model);
  } catch (const Error& error) {
    report.warnings.push_back(std::string("the metadata is left out: ") +
                              detail::message_for(&Wording::command, error));
  }
}

Report inspect(const Device& cpu, const Model& model, const ConvertOptions& options,
               bool with_histograms) {
  const bool converts = options.dtype || options.quantize;
  Report report{.warnings = model.warnings};
  std::map<const InputTensor*, OutputTensor> planned;
  std::map<std::string, std::string> reasons;
  if (converts) {
    Selection selection = select_tensors(cpu, model, options);
    for (const OutputTensor& tensor : selection.take_tensors())
      planned.emplace(tensor.source, tensor);
    for (const auto& [reason, names] : selection.left) {
      for (const std::string& name : names) reasons.emplace(name, reason);
    }
    report.warnings.clear();
    for (const Wording& warning : selection.warnings) report.warnings.push_back(warning.command);
  }
  add_metadata(report, model);

  const std::vector<const InputTensor*> all = tensors_of(model);
  report.tensors.reserve(all.size());
  Obstacles obstacles(cpu);
  std::vector<OutputTensor> to_read;
  std::vector<TensorReport*> their_reports;
  for (const InputTensor* tensor : all) {
    TensorReport& own = report.tensors.emplace_back(describe(*tensor));
    if (!converts && !with_histograms) continue;
    const auto found = planned.find(tensor);
    const OutputTensor output =
        found != planned.end() ? found->second : OutputTensor{tensor, tensor->type};
    const bool changes = found != planned.end() && output.is_converted();
    if (changes) own.other = output.encoder ? output.encoder->scheme() : output.type->name;
    own.is_other_a_scheme = output.encoder != nullptr;
    own.other_bytes = changes
                          ? OutputTensor{tensor, &as_stored_in(*output.type, model.is_nameless()),
                                         0, output.encoder}
                                .size_bytes()
                          : own.bytes;
    if (const auto reason = reasons.find(own.name); reason != reasons.end())
      own.left_because = reason->second;
    own.problem = obstacles.of(*tensor);
    if (!own.problem.empty()) continue;
    to_read.push_back(output);
    their_reports.push_back(&own);
  }
  planned.clear();

  const Rehearsal rehearsal(cpu, model, options);
  measure_all(cpu, to_read, their_reports, options, model.path, {},
              [&](std::size_t number, std::int64_t first, const Array& values) {
                return rehearsal.measure(to_read[number], first, values, with_histograms);
              });
  for (std::size_t k = 0; k < to_read.size(); ++k) {
    const std::optional<detail::Measures>& measures = their_reports[k]->measures;
    if (to_read[k].encoder && measures && measures->not_finite > 0)
      their_reports[k]->problem =
          std::to_string(measures->not_finite) + " values are not finite, so no scale suits them";
  }
  model.require_unchanged();
  return report;
}

Report diff(const Device& cpu, const Model& first, const Model& second,
            const ConvertOptions& options, bool with_histograms) {
  for (const Model* model : {&first, &second}) model->require_only_numbers("it cannot be compared");
  const std::vector<const InputTensor*> ours = tensors_of(first);
  const std::vector<const InputTensor*> theirs = tensors_of(second);
  // A .npy file's tensor has no name of its own.
  const bool pairs_anyway =
      (first.is_nameless() || second.is_nameless()) && ours.size() == 1 && theirs.size() == 1;
  std::map<std::string_view, const InputTensor*> unpaired;
  for (const InputTensor* tensor : theirs)
    unpaired.emplace(pairs_anyway ? ours.front()->name : tensor->name, tensor);

  Report report{.warnings = first.warnings};
  report.warnings.insert(report.warnings.end(), second.warnings.begin(), second.warnings.end());
  report.tensors.reserve(ours.size() + theirs.size());
  Obstacles obstacles(cpu);
  std::vector<OutputTensor> to_read;
  std::vector<OutputTensor> partners;
  std::vector<TensorReport*> their_reports;
  for (const InputTensor* tensor : ours) {
    TensorReport& own = report.tensors.emplace_back(describe(*tensor));
    const auto partner = unpaired.extract(tensor->name);
    if (!partner) {
      own.problem = "only in the first";
      continue;
    }
    const TensorReport other = describe(*partner.mapped());
    own.other = other.scheme.empty() ? std::string(other.dtype) : other.scheme;
    own.is_other_a_scheme = !other.scheme.empty();
    own.other_bytes = other.bytes;
    // Values that cannot be read are neither the same nor different.
    for (const InputTensor* side : {tensor, partner.mapped()}) {
      if (const std::string problem = obstacles.of(*side); !problem.empty())
        side->source->reject(
            "cannot compare " + label(*side) + ": " + problem +
            (side->quantization != nullptr ? "; --raw compares codes and scales as they are" : ""));
    }
    if (other.shape != own.shape) {
      own.problem = "the second has shape " + to_string(other.shape);
      continue;
    }
    to_read.push_back({tensor, tensor->type});
    partners.push_back({partner.mapped(), partner.mapped()->type, OutputTensor::only_read});
    their_reports.push_back(&own);
  }
  for (const auto& [name, tensor] : unpaired)
    report.tensors.emplace_back(describe(*tensor)).problem = "only in the second";

  measure_all(cpu, to_read, their_reports, options, first.path, budget_for(partners, cpu),
              [&](std::size_t number, std::int64_t start, const Array& values) {
                return Statistics(start, values,
                                  read_values(cpu, *partners[number].source, start, values.size()),
                                  {}, with_histograms);
              });
  first.require_unchanged();
  second.require_unchanged();
  return report;
}

/// Of two inputs, only one may need `input_dtype`.
Model open_for_report(const Device& cpu, const std::filesystem::path& path,
                      const ConvertOptions& options, bool is_one_of_two) {
  const FileFormat* format = find_format(path);
  const bool takes_dtype = !is_one_of_two || (format != nullptr && format->has_numpy_types);
  return open_model(cpu, path, {takes_dtype ? options.input_dtype : std::nullopt, !options.raw});
}

}  // namespace
}  // namespace crosscast::formats

namespace crosscast::detail {

Report inspect(const Runtime& runtime, const std::filesystem::path& input,
               const formats::ConvertOptions& options, bool with_histograms) {
  const Device cpu = runtime.cpu();
  return formats::inspect(cpu, formats::open_for_report(cpu, input, options, false), options,
                          with_histograms);
}

Report diff(const Runtime& runtime, const std::filesystem::path& first,
            const std::filesystem::path& second, const formats::ConvertOptions& options,
            bool with_histograms) {
  const Device cpu = runtime.cpu();
  const formats::Model one = formats::open_for_report(cpu, first, options, true);
  return formats::diff(cpu, one, formats::open_for_report(cpu, second, options, true), options,
                       with_histograms);
}

void write_text(const std::filesystem::path& file, std::string_view text) {
  formats::write_file(formats::resolve_output(file), text);
}

}  // namespace crosscast::detail
