// Prepares a batch of images for a model: from uint8 NHWC on the host to normalised bfloat16 NCHW
// on the configured device, with a histogram of each channel on the side.
//
// usage: [CROSSCAST_DEVICE=DEV] example_image_batch
#include <crosscast/crosscast.hpp>
#include <cstdint>
#include <exception>
#include <iostream>
#include <vector>

namespace xc = crosscast;

namespace {

constexpr std::int64_t images = 8;
constexpr std::int64_t side = 64;
constexpr std::int64_t channels = 3;

CROSSCAST_FUNCTION(void, tally, (uchar level, long channel, uint* bins),
                   { atomic_inc(bins + 256 * channel + level); });

/// Stands in for a decoder: red grows along each row, green is even, and blue is dark.
std::vector<std::uint8_t> decode_images() {
  std::vector<std::uint8_t> bytes;
  for (std::int64_t pixel = 0; pixel < images * side * side; ++pixel) {
    bytes.insert(bytes.end(), {static_cast<std::uint8_t>(pixel % side * 4), 128, 0});
  }
  return bytes;
}

void run(const xc::Runtime& runtime) {
  const xc::Device device = runtime.default_device();
  const auto per_channel = [&](const std::vector<float>& values) {
    return xc::from_values(device, values).reshape({channels, 1, 1});
  };
  const xc::Array mean = per_channel({0.485F, 0.456F, 0.406F});
  const xc::Array deviation = per_channel({0.229F, 0.224F, 0.225F});

  // The bytes travel as they are. Reordering, scaling and rounding are then one pass on the device.
  const xc::Array uploaded = runtime.wrap(decode_images()).to(device);
  const xc::Array levels = uploaded.reshape({images, side, side, channels}).permute({0, 3, 1, 2});
  const xc::Array batch =
      xc::evaluate((xc::cast<float>(levels) / 255 - mean) / deviation, xc::bfloat16);

  const xc::Array bins = xc::zeros(device, {channels, 256}, xc::uint32);
  xc::for_each(tally(levels, xc::element_index(1), bins));

  std::cout << batch.shape() << ' ' << batch.dtype() << " on " << device << ", from "
            << xc::min(batch) << " to " << xc::max(batch) << "\nBlack in each channel:";
  for (const int count : bins.index(1, 0).to_vector<int>()) std::cout << ' ' << count;
  std::cout << '\n';
}

}  // namespace

int main() {
  try {
    run(xc::Runtime());
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
