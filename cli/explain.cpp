#include <iostream>
#include <string_view>

#include "commands.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"

namespace crosscast::cli {
namespace {

/// A small array as `place` describes it. A device's name may have a colon of its own: cuda:1:f16.
Array sample_array(const Runtime& runtime, const std::string& flag, std::string_view place) {
  const std::size_t colon = place.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || colon + 1 == place.size()) {
    throw Error(ErrorCode::invalid_argument,
                flag + ' ' + formats::in_quotes(place) +
                    " must name a device and a dtype, as cpu:float32 and cuda:1:bf16 do");
  }
  const Device device = runtime.device(place.substr(0, colon));
  return empty(device, {1024}, runtime.dtype(place.substr(colon + 1)));
}

}  // namespace

void run(const Runtime& runtime, const ExplainArguments& arguments) {
  const Mode mode = parse_mode(arguments.mode);
  const Array source = sample_array(runtime, "--from", arguments.from);
  const Array destination = sample_array(runtime, "--to", arguments.to);
  std::cout << Plan(source, destination, {.mode = mode}) << '\n';
}

}  // namespace crosscast::cli
