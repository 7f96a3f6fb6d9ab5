// A program written against release 0.1.0. It exits with the number of its checks that fail.
#include <crosscast/crosscast.hpp>
#include <crosscast/dlpack.hpp>
#include <iostream>
#include <vector>

namespace xc = crosscast;

namespace {

CROSSCAST_FUNCTION(float, squared_radius, (float x, float y), { return x * x + y * y; });

int failures = 0;

void check(bool holds, const char* subject) {
  if (!holds) std::cerr << "No longer so: " << subject << '\n';
  failures += holds ? 0 : 1;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const auto runtime = xc::Runtime::from_config(arguments[1]);
  const xc::Device device = runtime.default_device();
  check(device.name() == "old:0" && device.info().description == "From 0.1.0", "the config");

  std::vector<double> samples{3, 4, 5, 12, 300, 400};
  const xc::Array rows = runtime.wrap(samples).reshape({-1, 2});
  const xc::Array half = rows.transpose().to(device, xc::parse_dtype("half"));
  const xc::Plan plan(half, rows.transpose(), {.mode = xc::Mode::exact, .all_or_nothing = true});
  plan.run();
  check(plan.is_staged() && samples[5] == 400 && runtime.counters().bytes_uploaded == 12, "copies");

  const xc::Array out = xc::empty(device, {3}, xc::int16);
  out.assign(sqrt(squared_radius(half[0], half[1])) * 2);
  check(out.to_vector<int>() == std::vector({10, 26, 1000}), "expressions");
  check(xc::sum(out).as<int>() == 1036 && xc::sort(-out).get<int>({0}) == -1000 &&
            xc::inclusive_scan(out).get<int>({1}) == 36,
        "algorithms");

  const xc::Stream stream(device);
  xc::copy_async(out, xc::empty_like(out, xc::uint8), stream);
  try {
    stream.wait();
    check(false, "a misfit throws");
  } catch (const xc::ConversionError& error) {
    check(error.index() == xc::Dims{2} && error.code() == xc::ErrorCode::does_not_fit, "errors");
  }
  check(xc::from_dlpack(runtime, xc::to_dlpack(rows)).data() == samples.data(), "DLPack");
  return failures;
}
