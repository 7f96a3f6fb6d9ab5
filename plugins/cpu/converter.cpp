#include "converter.hpp"

#include <algorithm>
#include <array>

#include "crosscast/sdk/scalar_cast.hpp"

namespace crosscast::cpu {
namespace {

using sdk::Format;
using sdk::format_of;

/// The values that go through all the stages together. They are few, so that memory is read and
/// written at once, and a multiple of every kernel's lanes.
constexpr std::int64_t block_length = 256;
static_assert(block_length <= Rounder::most_values);

bool is_basic(const Format& format) { return sdk::detail::is_basic(format.id); }

/// The dtype to go by, for a pair that has no kernel. It holds every value of the newer dtype.
const Format& stepping_stone(const Format& from, const Format& to) {
  if (!(is_basic(from) ? to : from).is_float()) return format_of(XC_INT8);
  const bool is_word = from.id == XC_INT32 || from.id == XC_UINT32;
  return format_of(is_word ? XC_FLOAT64 : XC_FLOAT32);
}

}  // namespace

Converter::Converter(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode,
                     xc_rounding rounding)
    : from_(&format_of(from)),
      to_(&format_of(to)),
      mode_(sdk::canonical_mode(*from_, *to_, mode)),
      rounding_(sdk::canonical_rounding(*from_, *to_, mode, rounding)) {
  plan(target);
  is_one_loop_ = last_.kernel().run != nullptr && earlier_.empty() && !rounder_;
}

void Converter::plan(std::int64_t target) {
  if (is_identity()) {
    const Format& word = format_of(sdk::integer_dtype(from_->size(), /*is_signed=*/false));
    parts_ = from_->size() / word.size();
    return add_loop({convert_kernel(target, word.id, word.id, mode_), word, word});
  }
  const Format* real = &sdk::part_of(*from_);
  const Format& goal = sdk::part_of(*to_);
  const bool has_pairs = from_->is_complex() && to_->is_complex();
  const Format& wide =
      format_of(sdk::is_lossless(*real, format_of(XC_FLOAT32)) ? XC_FLOAT32 : XC_FLOAT64);
  const bool rounds = rounding_ != XC_ROUNDING_DEFAULT;
  const bool takes_scalar_rules =
      (mode_ == XC_MODE_ROUND_TO_ODD &&
       convert_kernel(target, from_->id, to_->id, mode_).run == nullptr) ||
      (rounds && !sdk::is_lossless(*real, wide)) || (has_pairs && is_stochastic());
  if (takes_scalar_rules) return;

  if (has_pairs) {
    parts_ = 2;
  } else if (from_->is_complex()) {
    add_loop({real_part_kernel(target, from_->id, to_->id, mode_), *from_, *real});
  }
  if (rounds) {
    add_loops(target, *real, wide, XC_MODE_UNCHECKED);
    real = &wide;
    loops_before_rounder_ = earlier_.size() + (last_.kernel().run != nullptr ? 1 : 0);
    rounder_.emplace(target, wide, goal, rounding_);
  }
  add_loops(target, *real, goal, mode_);
  if (to_->is_complex() && !has_pairs) add_loop({to_complex_kernel(target, to_->id), goal, *to_});
}

void Converter::add_loops(std::int64_t target, const Format& from, const Format& to, xc_mode mode) {
  if (from.id == to.id) return;
  mode = sdk::canonical_mode(from, to, mode);
  if (const ConvertKernel kernel = convert_kernel(target, from.id, to.id, mode);
      kernel.run != nullptr)
    return add_loop({kernel, from, to});
  const Format& stone = stepping_stone(from, to);
  add_loops(target, from, stone, stone.is_float() ? xc_mode{XC_MODE_ROUND_TO_ODD} : mode);
  add_loops(target, stone, to, mode);
}

void Converter::add_loop(const ConvertLoop& loop) {
  if (last_.kernel().run != nullptr) earlier_.push_back(last_);
  last_ = loop;
}

bool Converter::convert_in_stages(const std::byte* source, std::byte* destination,
                                  std::int64_t count, Stores stores, const Draws& draws) const {
  bool fit = true;
  if (last_.kernel().run == nullptr) {
    for (std::int64_t k = 0; k < count; ++k)
      fit &= convert_one(source + k * source_size(), destination + k * destination_size(),
                         draws.from(k));
    return fit;
  }

  const std::int64_t length = block_length / parts_;
  const auto run = [&](std::int64_t first, std::int64_t size) {
    for (const std::int64_t end = first + size; first < end; first += length) {
      fit &= convert_block(source + first * source_size(), destination + first * destination_size(),
                           std::min(length, end - first) * parts_, stores, draws.from(first));
    }
  };
  if (to_next_line(destination) % destination_size() != 0) stores = Stores::cached;
  const std::int64_t head = stores == Stores::cached
                                ? 0
                                : std::min(count, to_next_line(destination) / destination_size());
  run(0, head);
  in_turns(head, count, length, source_size(), stores, run);
  return fit;
}

/// Unless `stores` is cached, a whole block starts a cache line of the destination.
bool Converter::convert_block(const std::byte* source, std::byte* destination, std::int64_t count,
                              Stores stores, const Draws& draws) const {
  // Each stage reads one of these and writes the other.
  alignas(cache_line) std::array<std::array<std::byte, block_length * sizeof(double)>, 2> buffers;
  const std::byte* values = source;
  const auto next_buffer = [&] { return buffers[values == buffers[0].data() ? 1 : 0].data(); };
  bool fit = true;
  const auto run = [&](const ConvertLoop& loop, std::byte* results, Stores way) {
    fit &= count == block_length ? loop.kernel().run(values, results, count, way)
                                 : loop.convert(values, results, count);
    values = results;
  };

  for (std::size_t k = 0; k <= earlier_.size(); ++k) {
    if (rounder_ && k == loops_before_rounder_) {
      std::byte* rounded = next_buffer();
      rounder_->round(values, rounded, count, draws);
      values = rounded;
    }
    const bool reads_memory = values == source && stores != Stores::cached;
    if (k < earlier_.size())
      run(earlier_[k], next_buffer(), reads_memory ? Stores::prefetched : Stores::cached);
  }
  run(last_, destination, stores);
  return fit;
}

bool Converter::convert_one(const std::byte* source, std::byte* destination,
                            const Draws& draws) const {
  return sdk::cast_element(*from_, *to_, source, destination, mode_, rounding_,
                           is_stochastic() ? draws.of_first() : 0);
}

bool Converter::fits(const std::byte* element, const Draws& draws) const {
  std::array<std::byte, XC_MAX_ELEMENT_SIZE> result;
  return convert_one(element, result.data(), draws);
}

}  // namespace crosscast::cpu
