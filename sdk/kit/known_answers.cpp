#include "kit/known_answers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <ios>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/scalar_cast.hpp"
#include "kit/expressions/scan.hpp"
#include "kit/text.hpp"

namespace crosscast::kit {
namespace {

struct WrongAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The same on every run, and spread over all 64 bits.
std::uint64_t noise(std::int64_t position) { return (position + 1) * 0x9E3779B97F4A7C15U; }

/// An array in device memory. Each element is given and returned as the bits of a `Word`.
template <class Word>
class DeviceArray {
 public:
  DeviceArray(Device& device, std::vector<Word> words)
      : device_(device),
        size_(std::ssize(words) * std::int64_t{sizeof(Word)}),
        memory_(device.context().memory.borrow(MemoryKind::device, size_)) {
    device.upload({.handle = memory_.get(), .size = size_, .host = words.data()});
  }

  xc_operand operand(xc_dtype dtype, const std::int64_t* strides = nullptr) const {
    return {.handle = memory_.get(), .size = size_, .strides = strides, .dtype = dtype};
  }

  /// `work` names what should have left these values.
  void require(const std::vector<Word>& expected, const std::string& work) {
    std::vector<Word> found(expected.size());
    device_.download({.handle = memory_.get(), .size = size_, .host = found.data()});
    const std::vector<Word> on_return = found;
    if (on_return == expected) return;

    // If the fault is that `finish` does not wait, the download is still writing to `found`.
    device_.with_queue(nullptr, [](Queue& queue) { queue.record_event()->wait(); });
    const auto [wrong, right] = std::ranges::mismatch(on_return, expected);
    Text text;
    text << work << " gave element " << wrong - on_return.begin() << " the bits 0x" << std::hex
         << *wrong << ", not 0x" << *right;
    throw WrongAnswer(text.str());
  }

 private:
  Device& device_;
  std::int64_t size_;
  MemoryPool::Loan memory_;
};

void check_transfers(Device& device) {
  std::vector<std::uint64_t> words(4096);
  for (std::int64_t at = 0; at < std::ssize(words); ++at) words[at] = noise(at);
  DeviceArray(device, words).require(words, "a transfer there and back");
}

/// A checked copy of a matrix, whose extents leave a GPU's last tiles and groups partly empty.
template <class SourceWord, class DestinationWord>
class Conversion {
 public:
  static constexpr std::int64_t rows = 72;
  static constexpr std::int64_t columns = 80;

  Conversion(Device& device, xc_dtype from, xc_dtype to, bool transposes)
      : device_(device),
        from_(sdk::format_of(from)),
        to_(sdk::format_of(to)),
        transposes_(transposes),
        name_(std::string(transposes ? "a transposing" : "a dense") + " checked copy from " +
              std::string(from_.name) + " to " + std::string(to_.name)) {}

  void check() {
    std::vector<SourceWord> source(rows * columns);
    std::vector<DestinationWord> expected(source.size());
    for (std::int64_t index = 0; index < std::ssize(source); ++index) {
      const SourceWord bits = source[place_of(index)] = bits_of(fitting_value(index));
      expected[index] =
          static_cast<DestinationWord>(sdk::cast_bits(from_, to_, bits, XC_MODE_CHECKED).bits);
    }
    DeviceArray destination(device_, std::vector<DestinationWord>(source.size()));
    require_misfit(copy(source, destination), -1, 0);
    destination.require(expected, name_);

    // In a transposed source, the second of these comes first in memory.
    constexpr std::int64_t first = 30 * columns + 71;
    source[place_of(first)] = bits_of(0x1p40);
    source[place_of(65 * columns + 3)] = bits_of(-0x1p41);
    require_misfit(copy(source, destination), first, bits_of(0x1p40));
  }

 private:
  /// Of either sign, from below float16's least subnormal to near its greatest value.
  static double fitting_value(std::int64_t index) {
    const auto fraction = static_cast<double>(static_cast<std::int64_t>(noise(index))) / 0x1p63;
    return std::ldexp(fraction, static_cast<int>(index % 41) - 25);
  }

  SourceWord bits_of(double value) const {
    return static_cast<SourceWord>(sdk::cast_bits(sdk::format_of(XC_FLOAT64), from_,
                                                  std::bit_cast<std::uint64_t>(value),
                                                  XC_MODE_CHECKED)
                                       .bits);
  }

  std::int64_t place_of(std::int64_t index) const {
    return transposes_ ? index % columns * rows + index / columns : index;
  }

  xc_misfit copy(const std::vector<SourceWord>& words, const DeviceArray<DestinationWord>& result) {
    using Pair = std::array<std::int64_t, 2>;
    const Pair extents{rows, columns};
    const Pair index_strides{columns, 1};
    const Pair source_strides{place_of(columns) * from_.size(), place_of(1) * from_.size()};
    const Pair destination_strides{columns * to_.size(), to_.size()};
    const xc_layout layout{
        .rank = 2, .extents = extents.data(), .index_strides = index_strides.data()};
    const DeviceArray array(device_, words);
    const xc_operand source = array.operand(from_.id, source_strides.data());
    const xc_operand destination = result.operand(to_.id, destination_strides.data());
    xc_misfit misfit{.index = -1};
    device_.copy({.layout = &layout,
                  .source = &source,
                  .destination = &destination,
                  .misfit = &misfit,
                  .mode = XC_MODE_CHECKED});
    return misfit;
  }

  /// An index of -1 stands for none.
  void require_misfit(const xc_misfit& found, std::int64_t index, SourceWord bits) const {
    const auto words_for = [](std::int64_t at) {
      return at < 0 ? "no misfit" : "a misfit at element " + std::to_string(at);
    };
    if (found.index != index) {
      throw WrongAnswer(name_ + " reported " + words_for(found.index) + ", where there is " +
                        words_for(index));
    }
    if (index >= 0 && std::memcmp(found.value, &bits, sizeof(bits)) != 0) {
      throw WrongAnswer(name_ + " reported " + words_for(index) + " with the wrong value");
    }
  }

  Device& device_;
  const sdk::Format& from_;
  const sdk::Format& to_;
  bool transposes_;
  std::string name_;
};

/// It takes 64-bit arithmetic.
void check_dense_copy(Device& device) {
  Conversion<std::uint64_t, std::uint32_t>(device, XC_FLOAT64, XC_INT32, false).check();
}

/// On a GPU its tiles pass through a group's memory, also in a dialect that has no scan.
void check_transposing_copy(Device& device) {
  Conversion<std::uint32_t, std::uint16_t>(device, XC_FLOAT32, XC_FLOAT16, true).check();
}

/// Each result depends on other work items, across several barriers, and on other groups.
void check_scan(Device& device) {
  std::vector<std::uint32_t> words(20'000);
  for (std::int64_t at = 0; at < std::ssize(words); ++at)
    words[at] = static_cast<std::uint32_t>(noise(at));
  DeviceArray array(device, words);
  const xc_operand operand = array.operand(XC_UINT32);
  const xc_scan request{.count = std::ssize(words),
                        .source = &operand,
                        .destination = &operand,
                        .combiner = XC_COMBINE_ADD};
  device.in_workspace([&](Workspace& workspace) { scan(workspace, request); });
  std::partial_sum(words.begin(), words.end(), words.begin());
  array.require(words, "a running sum of uint32");
}

}  // namespace

Findings check_known_answers(Device& device) {
  Findings findings;
  for (const auto check : {check_transfers, check_dense_copy, check_transposing_copy, check_scan}) {
    try {
      check(device);
    } catch (const WrongAnswer& answer) {
      return {.wrong_answer = answer.what()};
    } catch (const sdk::Failure& failure) {
      if (failure.status() == XC_DEVICE_LOST) throw;
      if (failure.status() != XC_DECLINED) findings.error = failure.what();
      findings.is_rejected |= failure.status() == XC_COMPILE_ERROR;
    }
  }
  return findings;
}

}  // namespace crosscast::kit
