#include "model/encoder.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "crosscast/creation.hpp"
#include "crosscast/expression.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "files/elements.hpp"
#include "io/file_error.hpp"
#include "model/quantization.hpp"

namespace crosscast::formats {

struct SchemeLayout {
  std::string_view scheme;
  std::string_view format;
  std::string_view strategy;
  DType code;
  DType stored_code;
  /// Absent: the weights' own dtype, to which a loader would round any other.
  std::optional<DType> stored_scale;
  std::int64_t side;  ///< Of a group or a square block.
};

namespace {

constexpr std::array layouts{
    // clang-format off
    SchemeLayout{"fp8",        "float-quantized",      "channel",      float8_e4m3fn, float8_e4m3fn, {},            0},
    SchemeLayout{"fp8-tensor", "float-quantized",      "tensor",       float8_e4m3fn, float8_e4m3fn, {},            0},
    SchemeLayout{"fp8-block",  "float-quantized",      "block",        float8_e4m3fn, float8_e4m3fn, {},            128},
    SchemeLayout{"int8",       "int-quantized",        "channel",      int8,          int8,          {},            0},
    SchemeLayout{"int4",       "pack-quantized",       "group",        int4,          int32,         {},            128},
    SchemeLayout{"mxfp4",      "mxfp4-pack-quantized", "group",        float4_e2m1fn, uint8,         uint8,         32},
    SchemeLayout{"mxfp8",      "mxfp8-quantized",      "group",        float8_e4m3fn, float8_e4m3fn, uint8,         32},
    SchemeLayout{"nvfp4",      "nvfp4-pack-quantized", "tensor_group", float4_e2m1fn, uint8,         float8_e4m3fn, 16},
    // clang-format on
};

template <class T>
std::span<const std::byte> bytes_of_value(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace

Recipe::Recipe(const Device& cpu, const ConvertOptions& options) : scales_(options.scales) {
  // The library's own function finds the scheme's proper name, and any mistake in the options.
  const Array nothing = empty(cpu, {0, 0}, float32);
  const std::string name =
      quantize(nothing, options.quantize.value_or(""), {.group_size = options.group_size}).scheme();
  layout_ = std::ranges::find(layouts, name, &SchemeLayout::scheme);
  if (layout_ == layouts.end())
    throw Error(ErrorCode::invalid_argument, "compressed-tensors has no layout for " + name);
  group_ = options.group_size.value_or(layout_->side);
  if (group_ > longest_row)
    throw detail::Worded<>(ErrorCode::invalid_argument,
                           option("group_size") + " passes the limit of 2^20");
}

std::string_view Recipe::scheme() const { return layout_->scheme; }
bool Recipe::needs_largest_magnitude() const { return layout_->strategy.starts_with("tensor"); }
bool Recipe::shares_largest_magnitude() const { return layout_->strategy == "tensor_group"; }
bool Recipe::loads_as_bfloat16() const { return layout_->stored_scale.has_value(); }
bool Recipe::is_packed() const { return layout_->code.bits() < 8; }
bool Recipe::suits_experts() const {
  return std::ranges::count(std::array{"fp8", "fp8-tensor", "int4", "mxfp4"}, scheme()) > 0;
}
bool Recipe::takes_group_size() const { return layout_->code == int4; }
std::int64_t Recipe::band_rows() const { return layout_->strategy == "block" ? layout_->side : 1; }

std::int64_t Recipe::row_multiple() const {
  if (!layout_->strategy.ends_with("group")) return 1;
  return std::lcm(group_, layout_->stored_code.bits() / layout_->code.bits());
}

Json Recipe::settings(const std::vector<std::string>& ignored) const {
  Json settings;
  settings["quant_method"] = "compressed-tensors";
  settings["quantization_status"] = "compressed";
  settings["format"] = layout_->format;
  settings["ignore"] = ignored;

  Json& group = settings["config_groups"]["group_0"];
  group["targets"] = std::array{"Linear"};
  group["format"] = layout_->format;

  Json& weights = group["weights"];
  weights["num_bits"] = layout_->code.bits();
  weights["type"] = layout_->code.kind() == DTypeKind::floating_point ? "float" : "int";
  weights["symmetric"] = true;
  weights["dynamic"] = false;
  weights["strategy"] = layout_->strategy;
  if (layout_->strategy.ends_with("group")) weights["group_size"] = group_;
  if (layout_->strategy == "block") weights["block_structure"] = std::array{group_, group_};
  if (const std::optional<DType> scale = layout_->stored_scale)
    weights["scale_dtype"] = "torch." + std::string(scale->name());
  return settings;
}

Encoder::Encoder(const Recipe& recipe, const Dims& shape, DType dtype,
                 std::shared_ptr<MagnitudeGroup> group)
    : recipe_(recipe), shape_(shape), group_(std::move(group)) {
  const SchemeLayout& layout = *recipe.layout_;
  const std::int64_t in_word = layout.stored_code.bits() / layout.code.bits();
  Dims grid{sdk::detail::divide_up(shape[0], recipe.band_rows()),
            recipe.group_ > 0 ? sdk::detail::divide_up(shape[1], recipe.group_) : 1};
  if (layout.strategy == "tensor") grid = {1};
  parts_ = {{in_word > 1 ? "_packed" : "",
             &element_type_of(layout.stored_code),
             {shape[0], shape[1] / in_word}},
            {"_scale", &element_type_of(layout.stored_scale.value_or(dtype)), grid}};
  if (layout.code == int4) parts_.push_back({"_shape", &element_type_of(int64), {2}});
  if (recipe.shares_largest_magnitude())
    parts_.push_back({"_global_scale", &element_type_of(float32), {1}});
}

std::int64_t Encoder::size_bytes() const {
  std::int64_t bytes = 0;
  for (const Part& part : parts_) bytes += part.type->size_of(element_count(part.shape));
  return bytes;
}

QuantizedArray Encoder::quantize(const Array& values) const {
  QuantizeOptions options{.scales = recipe_.scales_};
  if (recipe_.takes_group_size()) options.group_size = recipe_.group_;
  if (!recipe_.layout_->stored_scale) options.scale_dtype = values.dtype();
  if (group_) options.largest_magnitude = group_->largest;
  return crosscast::quantize(values.reshape({-1, shape_[1]}), recipe_.scheme(), options);
}

void Encoder::write(const QuantizedArray& quantized, std::int64_t first, const Sink& sink) const {
  const Device cpu = quantized.codes().device().runtime().cpu();
  const auto write_rows = [&](const Part& part, std::int64_t row, const Array& rows) {
    const Array on_host = rows.device() == cpu ? rows : rows.to(cpu);
    sink.write(part.offset + part.type->size_of(row * part.shape[part.shape.size() - 1]),
               bytes_of(on_host));
  };
  const SchemeLayout& layout = *recipe_.layout_;
  const std::int64_t row = first / shape_[1];
  const Array codes = layout.code.bits() < 8 ? pack(quantized.codes()) : quantized.codes();
  if (layout.code == int4) codes.assign(codes ^ 0x88);  // Each is stored with 8 added.
  write_rows(parts_[0], row, codes);
  if (layout.strategy != "tensor" || row == 0)
    write_rows(parts_[1], row / recipe_.band_rows(), quantized.scales());

  if (row > 0) return;
  if (layout.code == int4)
    sink.write(parts_[2].offset, bytes_of_value(std::array{shape_[0], shape_[1]}));
  // There it divides, where ours multiplies.
  if (recipe_.shares_largest_magnitude())
    sink.write(parts_[2].offset, bytes_of_value(1 / quantized.tensor_scale()));
}

}  // namespace crosscast::formats
