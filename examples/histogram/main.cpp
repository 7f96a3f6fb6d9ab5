// Counts the grey levels of an image, and then evens them out, on the device that CROSSCAST_DEVICE
// or the config names.
#include <cstdint>
#include <iostream>

#include <crosscast/crosscast.hpp>

namespace xc = crosscast;

namespace {

CROSSCAST_FUNCTION(uchar, grey_of, (uchar3 pixel),
                   { return (uchar)((77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8); });
CROSSCAST_FUNCTION(void, count, (uchar level, uint* bins), { atomic_inc(bins + level); });
CROSSCAST_FUNCTION(uchar, look_up, (uchar level, const uchar* table), { return table[level]; });

void run() {
  const xc::Device device = xc::Runtime().default_device();

  // A dim image, whose levels all lie from 100 to 131.
  const xc::Array image = xc::empty(device, {480, 640, 3}, xc::uint8);
  image.assign(100 + xc::element_index(1) / 20);

  const xc::Expression grey = grey_of(image.as_vectors());
  const xc::Array bins = xc::zeros(device, {256}, xc::uint32);
  xc::for_each(count(grey, bins));

  const xc::Array table = xc::evaluate(xc::inclusive_scan(bins) * 255 / (480 * 640), xc::uint8);
  const xc::Expression evened = look_up(grey, table);
  std::cout << "On " << device << ", the levels " << xc::min(grey) << " to " << xc::max(grey)
            << " become " << xc::min(evened) << " to " << xc::max(evened) << ".\n";
}

}  // namespace

int main() try { run(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
