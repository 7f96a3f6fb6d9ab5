// Random expressions of operations that have one right result must give the CPU's bits.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "opencl_runtime.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;
using namespace crosscast::testing;

namespace {

const xc::Dims shape{37, 24};

/// The same seed grows the same trees on any device.
class Forest {
 public:
  Forest(const xc::Device& device, std::uint64_t seed) : random_(seed) {
    for (int leaf = 0; leaf < 5; ++leaf) nodes_.emplace_back(operand(device));
    nodes_.push_back(xc::element_index());
    while (nodes_.size() < 40) grow();
  }

  /// The newest trees, as float64 so that they compare alike.
  std::vector<std::vector<double>> values(const xc::Device& device) const {
    std::vector<xc::Output> outputs;
    for (std::size_t k = nodes_.size() - 8; k < nodes_.size(); ++k) {
      outputs.push_back({xc::empty(device, shape, xc::float64), nodes_[k]});
    }
    const xc::ExpressionPlan plan(outputs);
    REQUIRE_FALSE(plan.is_staged());
    plan.run();
    std::vector<std::vector<double>> results;
    results.reserve(outputs.size());
    for (const xc::Output& output : outputs)
      results.push_back(output.destination.to_vector<double>());
    return results;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  xc::DType any_dtype() { return xc::builtin_dtypes[below(xc::builtin_dtypes.size())]; }
  xc::Expression any_node() { return nodes_[below(nodes_.size())]; }

  xc::Array operand(const xc::Device& device) {
    std::vector<double> values(shape[0] * shape[1]);
    for (double& value : values) value = (static_cast<double>(below(4001)) - 2000) / 16;
    const xc::Array flat = xc::from_values(device, values, any_dtype(), xc::Mode::saturate);
    const std::vector views{flat.reshape(shape), flat.reshape({shape[1], shape[0]}).transpose(),
                            flat.offset(3, shape[1]), flat.reshape(shape).slice(1, {.step = -1})};
    return views[below(views.size())];
  }

  void grow() {
    static const std::vector<std::string> names{"add",     "subtract",   "multiply",    "divide",
                                                "modulo",  "less",       "equal",       "bit_and",
                                                "bit_xor", "shift_left", "shift_right", "copysign"};
    const std::vector arguments{any_node(), any_node(), any_node()};
    const std::size_t choice = below(names.size() + 5);
    try {
      if (choice < names.size()) {
        // A NaN's sign is open, so none may lend it.
        const bool hides_nan = names[choice] == "copysign";
        const std::vector pair{arguments[0], hides_nan
                                                 ? cast(arguments[1], xc::int8, xc::Mode::saturate)
                                                 : arguments[1]};
        nodes_.push_back(xc::apply_builtin(names[choice], pair));
      } else if (choice == names.size()) {
        nodes_.push_back(where(arguments[0], arguments[1], arguments[2]));
      } else if (choice == names.size() + 1) {
        nodes_.push_back(floor(sqrt(arguments[0])) - 3);
      } else {
        const xc::DType dtype = any_dtype();
        nodes_.push_back(
            cast(arguments[0], dtype, below(2) == 0 ? xc::Mode::saturate : xc::Mode::unchecked));
      }
    } catch (const xc::Error& error) {  // Bits of floats, and the like.
      REQUIRE(error.code() == xc::ErrorCode::invalid_argument);
    }
  }

  std::mt19937_64 random_;
  std::vector<xc::Expression> nodes_;
};

void check_seed(const xc::Device& device, std::uint64_t seed) {
  const xc::Device cpu = device.runtime().cpu();
  const auto expected = Forest(cpu, seed).values(cpu);
  const auto actual = Forest(device, seed).values(device);
  for (std::size_t tree = 0; tree < expected.size(); ++tree) {
    const auto [wrong, right] =
        std::ranges::mismatch(actual[tree], expected[tree], [](double a, double b) {
          return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
                 (std::isnan(a) && std::isnan(b));
        });
    if (wrong == actual[tree].end()) continue;
    FAIL("seed " << seed << ", tree " << tree << ": " << *wrong << " is not " << *right);
  }
}

}  // namespace

TEST_CASE("random expressions agree with the CPU") {
  check_seed(opencl_device(GENERATE(Options{}, as_gpu)), GENERATE(range(0, 5)));
}

TEST_CASE("many random expressions agree with the CPU", "[.][long]") {
  check_seed(opencl_device(GENERATE(Options{}, as_gpu)), GENERATE(range(5, 200)));
}
