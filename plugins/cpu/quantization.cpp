// Both ways go tile by tile. A tile is some neighbouring blocks, and is small enough to stay in a
// cache between finding their scales and encoding them, so memory is read once.
#include "quantization.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <vector>

#include "converter.hpp"
#include "crosscast/sdk/scalar_cast.hpp"
#include "elements.hpp"
#include "simd/quantize.hpp"

namespace crosscast::cpu {
namespace {

using sdk::detail::divide_up;
using sdk::detail::QuantizedCall;
using sdk::detail::searched_block;

/// The elements of a tile of one row, and of each row of a taller one.
constexpr std::int64_t long_row = most_blocks * searched_block;
constexpr std::int64_t short_row = 1024;

std::byte* element(const xc_kernel_array* array, xc_dtype dtype, std::int64_t position) {
  return static_cast<std::byte*>(array->handle) + array->offset +
         position * sdk::format_of(dtype).size();
}

template <class T>
std::byte* bytes_of(T* values) {
  return reinterpret_cast<std::byte*>(values);
}

/// The columns of a tile whose blocks are whole: one block at least.
std::int64_t tile_width(const QuantizedCall& call, std::int64_t wanted) {
  return std::clamp<std::int64_t>(wanted / call.block_columns, 1, most_blocks) * call.block_columns;
}

/// What the threads of a call share.
struct Job {
  Job(const Resources& shared, const QuantizedCall& given)
      : resources(shared),
        call(given),
        loops(quantize_loops(shared.target, given.value, given.code)),
        scale_decoder(shared.target, given.scale, XC_FLOAT32, XC_MODE_UNCHECKED),
        value_size(sdk::format_of(given.value).size()),
        traffic(given.codes->count * (1 + value_size)),
        stores(shared.stores_for(traffic)) {}

  /// The stored scales, times the tensor's.
  void decode_scales(const std::byte* stored, std::int64_t count, float* scales) const {
    scale_decoder.convert(stored, bytes_of(scales), count);
    const float factor = call.tensor_scale;
    if (factor != 1) std::for_each_n(scales, count, [factor](float& scale) { scale *= factor; });
  }

  /// Runs `make_worker()(tile)` on every tile, and reports whether all of them gave true.
  template <class MakeWorker>
  xc_status run(std::int64_t tiles, const MakeWorker& make_worker) const {
    std::atomic<bool> is_sound = true;
    resources.parallel_for(tiles, traffic, [&](std::int64_t begin, std::int64_t end) {
      auto worker = make_worker();
      InterruptPoll poll(resources, 16);
      for (std::int64_t tile = begin; tile < end; ++tile, poll()) {
        if (!worker(tile)) is_sound = false;
      }
      if (stores == Stores::streamed) finish_streaming();
    });
    *element(call.is_sound, XC_BOOL, 0) = static_cast<std::byte>(is_sound.load());
    return XC_OK;
  }

  const Resources& resources;
  const QuantizedCall& call;
  QuantizeLoops loops;
  Converter scale_decoder;
  std::int64_t value_size;
  std::int64_t traffic;
  Stores stores;
};

/// One thread's work. It returns whether a tile's values are finite.
class TileEncoder {
 public:
  TileEncoder(const Job& job, std::int64_t width)
      : job_(job),
        call_(job.call),
        width_(width),
        scale_encoder_(job.resources.target, XC_FLOAT32, call_.scale, XC_MODE_SATURATE,
                       call_.scale == XC_FLOAT8_E8M0FNU ? XC_ROUNDING_DOWN : XC_ROUNDING_DEFAULT),
        widener_(job.resources.target, call_.value, XC_FLOAT32, XC_MODE_UNCHECKED),
        transposer_(job.resources.target, sizeof(float)),
        raised_(call_.block_rows > 1 ? width * job.value_size : 0) {}

  bool operator()(std::int64_t tile) {
    const std::int64_t tiles_across = divide_up(call_.columns(), width_);
    const std::int64_t band = tile / tiles_across;
    const std::int64_t top = band % call_.blocks_down() * call_.block_rows;
    const std::int64_t left = tile % tiles_across * width_;
    const std::int64_t first =
        (band / call_.blocks_down() * call_.rows() + top) * call_.columns() + left;
    const std::int64_t end =
        first + std::min(call_.block_rows, call_.rows() - top) * call_.columns();
    const std::int64_t count = std::min(width_, call_.columns() - left);
    const std::int64_t blocks = divide_up(count, call_.block_columns);

    // The rows of a tall tile are first made one.
    const std::byte* magnitudes = values_at(first);
    if (call_.block_rows > 1) {
      std::ranges::fill(raised_, std::byte{0});
      for (std::int64_t row = first; row < end; row += call_.columns())
        job_.loops.raise(values_at(row), count, raised_.data());
      magnitudes = raised_.data();
    }
    job_.loops.find_largest(magnitudes, count, call_.block_columns, largest_.data());
    const bool is_finite = choose_scales(blocks);
    if (call_.searches) search(values_at(first), blocks);
    std::copy_n(stored_.begin(), blocks * scale_encoder_.destination_size(),
                element(call_.scales, call_.scale,
                        band * call_.blocks_across() + left / call_.block_columns));

    job_.decode_scales(stored_.data(), blocks, scales_.data());
    for (std::int64_t row = first; row < end; row += call_.columns()) {
      job_.loops.encode({values_at(row), element(call_.codes, call_.code, row), count,
                         call_.block_columns, scales_.data(), job_.stores,
                         width_ * job_.value_size});
    }
    return is_finite;
  }

 private:
  const std::byte* values_at(std::int64_t position) const {
    return element(call_.values, call_.value, position);
  }

  bool choose_scales(std::int64_t blocks) {
    const float divisor = call_.divisor * call_.tensor_scale;
    const float least = call_.least_scale;
    const float largest = call_.largest_scale;
    std::uint32_t not_finite = 0;
    for (std::int64_t k = 0; k < blocks; ++k) {
      const float scale =
          std::min(std::max(std::bit_cast<float>(largest_[k]) / divisor, least), largest);
      scales_[k] = largest_[k] == 0 ? 1 : scale;
      not_finite |= largest_[k] + 0x80'0000;  // The highest exponent carries into the sign.
    }
    scale_encoder_.convert(bytes_of(scales_.data()), stored_.data(), blocks);
    return not_finite >> 31 == 0;
  }

  /// A vector's lanes are blocks there, so the values are widened and transposed, a few at a time.
  void search(const std::byte* values, std::int64_t blocks) {
    constexpr std::int64_t few = 64;
    const auto largest_code = static_cast<int>(
        sdk::cast_bits(sdk::format_of(XC_FLOAT32), sdk::format_of(call_.scale),
                       std::bit_cast<std::uint32_t>(call_.largest_scale), XC_MODE_SATURATE)
            .bits);
    alignas(cache_line) std::array<float, few * searched_block> floats;
    alignas(cache_line) std::array<float, few * searched_block> transposed{};
    for (std::int64_t first = 0; first < blocks; first += few) {
      const std::int64_t count = std::min(few, blocks - first);
      widener_.convert(values + first * searched_block * job_.value_size, bytes_of(floats.data()),
                       count * searched_block);
      transposer_({bytes_of(floats.data()), sizeof(float), searched_block * sizeof(float)},
                  {bytes_of(transposed.data()), few * sizeof(float), sizeof(float)}, searched_block,
                  count);
      job_.loops.search(transposed.data(), few, count, call_.tensor_scale, largest_code,
                        &stored_[first]);
    }
  }

  const Job& job_;
  const QuantizedCall& call_;
  std::int64_t width_;
  Converter scale_encoder_;
  Converter widener_;
  Mover transposer_;
  std::vector<std::byte> raised_;
  std::array<std::uint32_t, most_blocks> largest_{};
  std::array<float, most_blocks> scales_{};
  std::array<std::byte, most_blocks * sizeof(float)> stored_{};
};

xc_status quantize(const Job& job) {
  const QuantizedCall& call = job.call;
  const std::int64_t width = tile_width(call, call.block_rows == 1 ? long_row : short_row);
  return job.run(call.planes() * call.blocks_down() * divide_up(call.columns(), width),
                 [&] { return TileEncoder(job, width); });
}

/// Here a tile has one row, and may be a part of a long block.
xc_status dequantize(const Job& job) {
  const QuantizedCall& call = job.call;
  const std::int64_t span = tile_width(call, long_row);
  const std::int64_t parts = divide_up(span, long_row);
  const std::int64_t tiles_across = divide_up(call.columns(), span) * parts;
  const auto decode_tile = [&](std::int64_t tile) {
    const std::int64_t row = tile / tiles_across;
    const std::int64_t start = tile % tiles_across / parts * span;
    const std::int64_t left = start + tile % parts * long_row;
    const std::int64_t count = std::min({left + long_row, start + span, call.columns()}) - left;
    if (count <= 0) return true;
    const std::int64_t band =
        row / call.rows() * call.blocks_down() + row % call.rows() / call.block_rows;
    std::array<float, most_blocks> scales;
    const std::int64_t blocks = divide_up(count, call.block_columns);
    job.decode_scales(
        element(call.scales, call.scale, band * call.blocks_across() + start / call.block_columns),
        blocks, scales.data());
    int are_safe = 1;
    for (std::int64_t k = 0; k < blocks; ++k)
      are_safe &= std::fabs(scales[k]) <= job.loops.largest_safe_scale ? 1 : 0;
    const auto decode = are_safe != 0 ? job.loops.decode_safely : job.loops.decode;
    const std::int64_t first = row * call.columns() + left;
    return decode({element(call.codes, call.code, first), element(call.values, call.value, first),
                   count, call.block_columns, scales.data(), job.stores, prefetch_distance});
  };
  return job.run(call.planes() * call.rows() * tiles_across, [&] { return decode_tile; });
}

}  // namespace

void add_quantization_kernels(sdk::KernelTable& table, const Resources& resources) {
  for (const bool quantizes : {true, false}) {
    sdk::detail::add_quantized_kernel(table, XC_CONTAINER_HOST, quantizes,
                                      [&resources, quantizes](const QuantizedCall& call) {
                                        const Job job(resources, call);
                                        return quantizes ? quantize(job) : dequantize(job);
                                      });
  }
}

}  // namespace crosscast::cpu
