#include "placed_array.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "bits.hpp"

namespace crosscast::conformance {

SlicedLayout row_major(const Dims& shape) {
  SlicedLayout layout;
  for (const std::int64_t extent : shape) layout.axes.push_back({extent});
  return layout;
}

PlacedArray::PlacedArray(Context& context, const OperandModel& model, const Draw& draw)
    : model_(model),
      buffer_(context.device, model.placement, filled(context.random, draw)),
      array_(model.view(buffer_.bytes())) {}

Image PlacedArray::filled(Random& random, const Draw& draw) {
  Column stored(model_.layout.stored_size());
  for (std::uint64_t& bits : stored) bits = bits_of(model_.dtype, draw());

  Image image(model_.buffer_size(), random);
  Cursor offsets = model_.offsets();
  Cursor positions = stored_positions(model_.layout);
  numbers_.resize(model_.layout.size());
  for (Real& number : numbers_) {
    const std::uint64_t bits = stored[positions.next()];
    image.store(offsets.next(), model_.dtype.size(), bits);
    number = real_of(model_.dtype, bits);
  }
  return image;
}

void PlacedArray::expect_holds(const Numbers& expected, const std::string& subject) const {
  const DType dtype = model_.dtype;
  const Image found = download(buffer_.bytes());
  Image wanted = buffer_.original();
  Cursor offsets = model_.offsets();
  for (std::int64_t at = 0; at < std::ssize(expected); ++at) {
    const std::int64_t offset = offsets.next();
    const std::uint64_t bits = bits_of(dtype, expected[at]);
    const std::uint64_t actual = low_word(found.load(offset, dtype.size()));
    if (actual != bits) {
      fail("after ", subject, ", element ", model_.layout.index_at(at), " of ", model_, " is ",
           describe_bits(dtype, actual), ", not ", describe_bits(dtype, bits));
    }
    wanted.store(offset, dtype.size(), bits);
  }
  if (const auto byte = found.first_difference(wanted)) {
    fail(subject, " changed byte ", *byte, ", which is outside ", model_);
  }
}

void expect_numbers(const Array& actual, const ExpectedArray& expected,
                    const std::string& subject) {
  if (actual.dtype() != expected.dtype || actual.shape() != expected.shape) {
    fail(subject, " is ", actual.dtype(), ' ', actual.shape(), ", not ", expected.dtype, ' ',
         expected.shape);
  }
  const Column column = to_column(actual);
  for (std::int64_t at = 0; at < std::ssize(column); ++at) {
    const Real found = real_of(expected.dtype, column[at]);
    const Real wanted = expected.numbers.at(at);
    if (found == wanted || (std::isnan(found) && std::isnan(wanted))) continue;
    if (std::abs(found - wanted) / std::max<Real>(std::abs(wanted), 1) < expected.tolerance)
      continue;
    fail("element ", row_major(expected.shape).index_at(at), " of ", subject, " is ",
         std::setprecision(19), found, ", not ", wanted);
  }
}

}  // namespace crosscast::conformance
