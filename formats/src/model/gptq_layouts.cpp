// GPTQ and AWQ, which both store a layer's matrix transposed, in words of int32.
#include "model/candidate.hpp"

namespace crosscast::formats {
namespace {

using Packing = Matrix::Packing;

std::string setting(const Candidate& candidate, std::string_view key) {
  const Json& value = member_of(candidate.hints.settings, key);
  return value.is_string() ? value.get<std::string>() : "";
}

/// GPTQ's first format stores each zero point less one.
int zero_shift_of(const Candidate& candidate) {
  require(!candidate.hints.settings.is_null(),
          "only its config.json can tell how its zero points are stored, and there is none");
  std::string format = setting(candidate, "checkpoint_format");
  if (format.empty()) format = setting(candidate, "format");
  require(format.empty() || format == "gptq" || format == "gptq_v2",
          "its format " + in_quotes(format) + " is not read");
  return format == "gptq_v2" ? 0 : 1;
}

}  // namespace

bool recognise_gptq_or_awq(Candidate& candidate) {
  if (candidate.leaf() != "qweight") return false;
  const std::string module = candidate.module();
  candidate.name = module + "weight";
  candidate.quantization.scheme = setting(candidate, "quant_method") == "awq" ? "awq" : "gptq";
  const InputTensor& codes = candidate.codes;
  const InputTensor& scales = candidate.claim_required(module + "scales");
  const InputTensor& zeros = candidate.claim_required(module + "qzeros");
  const InputTensor* groups = candidate.claim(module + "g_idx");
  const std::string mismatch =
      "its tensors do not have the shapes of GPTQ, or of AWQ's GEMM version";
  require(codes.shape.size() == 2 && scales.shape.size() == 2 && zeros.shape.size() == 2 &&
              is_one_of(codes, {int32}) && is_one_of(zeros, {int32}) && zeros.size_bytes > 0 &&
              zeros.shape[0] == scales.shape[0] && codes.size_bytes > 0,
          mismatch);

  // The scales are [groups, rows], and the zero points are packed along those rows.
  const std::int64_t rows = scales.shape[1];
  const std::int64_t in_word = rows / zeros.shape[1];
  require(in_word * zeros.shape[1] == rows && (in_word == 4 || in_word == 8 || in_word == 16),
          "only codes of 2, 4 and 8 bits are read");
  const DType dtype = in_word == 4 ? int8 : in_word == 8 ? int4 : int2;
  const bool is_awq = codes.shape[1] != rows;
  candidate.quantization.scheme = is_awq ? "awq" : "gptq";
  require(!is_awq || (codes.shape[1] == zeros.shape[1] && dtype == int4), mismatch);
  const std::int64_t columns = is_awq ? codes.shape[0] : codes.shape[0] * in_word;
  candidate.shape = {rows, columns};

  const Packing of_zeros = is_awq ? Packing::down_columns_as_awq : Packing::down_columns;
  ScaledCodes layout{{&codes, dtype, columns, is_awq ? of_zeros : Packing::along_rows,
                      /*is_biased=*/true, /*is_transposed=*/true},
                     scales_matrix(scales)};
  layout.scales.is_transposed = true;
  candidate.find_blocks(layout, {rows, scales.shape[0]});
  layout.zero_points = {
      &zeros, dtype, layout.scales.columns, of_zeros, /*is_biased=*/true, /*is_transposed=*/true};
  layout.zero_shift = is_awq ? 0 : zero_shift_of(candidate);
  layout.column_groups = groups;
  candidate.finish(layout);
  return true;
}

}  // namespace crosscast::formats
