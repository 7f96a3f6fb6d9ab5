// An application that keeps its sensor readings as float16, on whichever device its config file
// picks. It names no backend and links against none.
//
// usage: example_host_application backends.json
#include <crosscast/crosscast.hpp>
#include <exception>
#include <iostream>
#include <vector>

namespace xc = crosscast;

namespace {

/// Converts as it transfers. A reading that is too large is reported, and then clamped.
xc::Array store(const xc::Array& readings, const xc::Device& device) {
  try {
    return readings.to(device, xc::float16);
  } catch (const xc::ConversionError& error) {
    std::cout << "Reading " << error.index()[1] << " of sensor " << error.index()[0] << ", "
              << error.value() << ", is beyond " << error.destination_dtype() << '\n';
    return readings.to(device, xc::float16, xc::Mode::saturate);
  }
}

void run(const xc::Runtime& runtime) {
  const xc::Device device = runtime.default_device();
  std::cout << "Running on " << device << " (" << device.info().description << ")\n";

  // Three sensors take turns. Views give each a row, without copying anything.
  const std::vector<double> samples{1, 10, 0.25, 2, 20, 70000, 3, 30, -1.5, 4, 40, 8};
  const xc::Array readings = runtime.wrap(samples).reshape({-1, 3}).transpose();

  const xc::Array stored = store(readings, device);
  std::cout << xc::Plan(readings, stored, {.mode = xc::Mode::saturate}) << '\n' << stored << '\n';

  std::cout << "Sensor 2 holds";
  for (const float reading : stored[2].to_vector<float>()) std::cout << ' ' << reading;
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: example_host_application CONFIG\n";
    return 2;
  }
  try {
    run(xc::Runtime::from_config(argv[1]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
