// A report for programs, and the page that shows one.
#include <array>
#include <cmath>
#include <ostream>
#include <sstream>
#include <utility>
#include <vector>

#include "crosscast/formats/printable.hpp"
#include "crosscast/scalar.hpp"
#include "embedded/page.hpp"
#include "json/json.hpp"
#include "reports/findings.hpp"

namespace crosscast::cli {
namespace {

using Json = json::Ordered;
using Kind = Findings::Kind;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// The least magnitude above zero, the least that has all its digits, and the largest. Null if it
/// is not known.
Json range_of(DType dtype) {
  const sdk::Format& format = sdk::format_of(dtype.id());
  if (format.is_complex()) return {};
  const auto value = [&](std::uint64_t bits) {
    return Scalar::from_bits(dtype, bits).as<double>();
  };
  return {value(format.has_zero ? 1 : 0),
          format.is_float() ? std::ldexp(1.0, format.min_exponent()) : 1.0,
          value(format.max_bits())};
}

/// An error that is infinite becomes null, which is all that JSON has for it.
Json json_of(const Findings& findings, const detail::TensorReport& tensor, bool is_for_page) {
  Json item{{"name", is_for_page ? formats::printable(tensor.name) : tensor.name},
            {"dtype", tensor.dtype},
            {"shape", std::vector(tensor.shape.begin(), tensor.shape.end())},
            {"bytes", tensor.bytes},
            {"scheme", text_or_null(tensor.scheme)},
            {"problem", text_or_null(tensor.problem)}};
  if (findings.kind == Kind::conversion) {
    item.update({{"becomes", text_or_null(tensor.other)},
                 {"new_bytes", tensor.other_bytes},
                 {"left_because", text_or_null(tensor.left_because)}});
  } else if (findings.kind == Kind::comparison) {
    item.update({{"other", text_or_null(tensor.other)}, {"agrees", findings.agrees(tensor)}});
  }
  if (!tensor.measures) return item;

  const detail::Measures& measures = *tensor.measures;
  item.update({{"rms", measures.rms},
               {"largest", measures.largest},
               {"zeros", measures.zeros},
               {"not_finite", measures.not_finite}});
  if (findings.kind != Kind::listing) {
    item.update({{"error", measures.error},
                 {"largest_error", measures.largest_error},
                 {"changed", measures.changed},
                 {"became_zero", measures.became_zero}});
  }
  if (findings.kind == Kind::conversion) item["overflows"] = measures.overflows;
  if (is_for_page)
    item.update({{"becomes_quantized", tensor.is_other_a_scheme},
                 {"count", measures.count},
                 {"first_binade", measures.first_binade},
                 {"histogram", measures.histogram}});
  return item;
}

std::string text_of(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace

// An item at a time, since a tree of them all could pass the limit on memory.
void print_json(const Findings& findings, std::ostream& out, bool is_for_page) {
  Json rest{{"summary", findings.summary()}};
  if (findings.kind == Kind::comparison)
    rest.update({{"tolerance", findings.tolerance}, {"agrees", findings.all_agree()}});
  if (is_for_page) {
    constexpr std::array kinds{"listing", "conversion", "comparison"};
    rest.update({{"kind", kinds[static_cast<int>(findings.kind)]},
                 {"title", formats::printable(findings.title)}});
    for (const DType dtype : all_dtypes) rest["ranges"][dtype.name()] = range_of(dtype);
  }
  out << '{';
  for (const auto& [key, value] : rest.items())
    out << text_of(key) << ':' << text_of(value) << ",\n";

  out << R"("metadata":{)";
  const char* separator = "";
  for (const auto& [key, value] : findings.report.metadata)
    out << std::exchange(separator, ",") << text_of(key) << ':' << text_of(value);
  out << "},\n" << R"("tensors":[)";
  separator = "\n";
  for (const detail::TensorReport& tensor : findings.report.tensors)
    out << std::exchange(separator, ",\n") << text_of(json_of(findings, tensor, is_for_page));
  out << "]}\n";
}

std::string page_of(const Findings& findings) {
  constexpr std::string_view mark = "FINDINGS";
  const std::size_t place = embedded::page.find(mark);
  std::ostringstream json;
  print_json(findings, json, /*is_for_page=*/true);

  std::string page(embedded::page.substr(0, place));
  // Inside a script element, only this character could end the text.
  for (const char letter : json.view())
    letter == '<' ? page.append("\\u003c") : page.append(1, letter);
  return page.append(embedded::page.substr(place + mark.size()));
}

}  // namespace crosscast::cli
