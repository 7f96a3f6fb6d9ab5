// Loads a file or a model onto the config's device, divides each floating-point tensor by its
// largest magnitude, and saves the results as bfloat16.
#include <exception>
#include <iostream>
#include <string>

#include <crosscast/crosscast.hpp>
#include <crosscast/formats/checkpoint.hpp>
#include <crosscast/formats/printable.hpp>

namespace xc = crosscast;

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: rescale IN OUT\n";
    return 2;
  }
  const xc::Runtime runtime;
  // With a dtype, quantised tensors come dequantised.
  const xc::formats::Checkpoint checkpoint =
      xc::formats::load(runtime, argv[1], {.dtype = xc::float32});

  xc::formats::NamedArrays results;
  for (const std::string& name : checkpoint.names()) {
    xc::Array tensor = checkpoint.read(name);
    if (tensor.dtype() == xc::float32 && tensor.size() > 0) {
      const auto largest = xc::max(abs(tensor)).as<float>();
      std::cout << xc::formats::printable(name) << ": " << tensor.shape() << " on "
                << tensor.device().name() << " had the largest magnitude " << largest << '\n';
      tensor = xc::evaluate(tensor / (largest > 0 ? largest : 1), xc::bfloat16);
    }
    results.emplace_back(name, tensor);
  }
  xc::formats::save(argv[2], results);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "rescale: " << error.what() << '\n';
  return 1;
}
