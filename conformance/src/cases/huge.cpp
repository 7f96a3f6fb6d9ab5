// "huge/...": arrays whose byte offsets or indices overflow 32-bit integers.
//
// The host never holds a whole one: it writes and checks them a piece at a time.

#include <algorithm>
#include <cstdint>

#include "buffer.hpp"
#include "cases/groups.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"

namespace crosscast::conformance {
namespace {

constexpr std::int64_t piece_size = 4 << 20;

/// The word at a position of the source. Its bytes are from 0 to 127.
std::uint64_t pattern(std::int64_t word) { return scramble(word) & 0x7F7F'7F7F'7F7F'7F7F; }

/// At least `size` bytes, in whole pieces.
Array allocate(const Device& device, std::int64_t size) {
  const std::int64_t rounded = (size + piece_size - 1) / piece_size * piece_size;
  const std::int64_t limit = device.info().max_allocation;
  if (limit != 0 && rounded > limit) {
    throw Unsupported(text("it needs ", rounded, " bytes in one array, and the limit is ", limit));
  }
  try {
    return empty(device, {rounded}, uint8);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory) throw Unsupported(error.what());
    throw;
  }
}

Array patterned_bytes(const Device& device, std::int64_t size) {
  const Array bytes = allocate(device, size);
  Image piece(piece_size);
  for (std::int64_t start = 0; start < bytes.size(); start += piece_size) {
    for (std::int64_t at = 0; at < piece_size; at += 8) {
      piece.store(at, 8, pattern((start + at) / 8));
    }
    upload(piece, bytes.offset(start, piece_size));
  }
  return bytes.offset(0, size);
}

/// Compares a contiguous array, word by word, with `expected(word)`.
template <class Expected>
void expect_words(const Array& array, Expected expected) {
  const Array bytes = array.reinterpret(uint8);
  Image piece(piece_size);
  for (std::int64_t start = 0; start < bytes.size(); start += piece_size) {
    const std::int64_t size = std::min(piece_size, bytes.size() - start);
    for (std::int64_t at = 0; at < size; at += 8) piece.store(at, 8, expected((start + at) / 8));
    if (const auto at = download(bytes.offset(start, size)).first_difference(piece)) {
      fail("element [", (start + *at) / array.dtype().size(), "] of the result is wrong");
    }
  }
}

void wide_span(Context& context) {
  constexpr std::int64_t count = 268'435'457;
  const Array source = patterned_bytes(context.device, 8 * count).reinterpret(float32);
  const Array result = allocate(context.device, 4 * count).reinterpret(float32).offset(0, count);
  context.copy(source.slice(0, {.step = 2}), result);
  expect_words(result, [](std::int64_t word) {
    return (pattern(2 * word) & 0xFFFF'FFFF) | pattern(2 * word + 1) << 32;
  });
}

void many_elements(Context& context) {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 1;
  const Array source = patterned_bytes(context.device, count);
  const Array result = allocate(context.device, count).offset(0, count);
  context.copy(source, result);
  expect_words(result, pattern);

  result.fill(0x80);
  expect_words(result, [](std::int64_t) { return 0x8080'8080'8080'8080; });
  context.copy(source, result.reinterpret(int8));
  expect_words(result, pattern);

  source.set({count - 1}, 200);
  try {
    context.copy(source, result.reinterpret(int8));
  } catch (const ConversionError& error) {
    if (error.index() == Dims{count - 1} && error.value().bits() == 200) return;
    fail("the only misfit is [", count - 1, "] = 200, but the copy said: ", error.what());
  }
  fail("element [", count - 1, "] = 200 does not fit int8, but the copy succeeded");
}

}  // namespace

void add_huge_cases(Cases& cases) {
  cases.push_back({"huge/wide_span", wide_span});
  cases.push_back({"huge/many_elements", many_elements});
}

}  // namespace crosscast::conformance
