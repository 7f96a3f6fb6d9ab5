// "layout/FROM/TO/MODE/...": seeded copies between random layouts, against the model.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cases/groups.hpp"
#include "random_layout.hpp"
#include "trial.hpp"

namespace crosscast::conformance {
namespace {

/// Moving elements depends on their sizes more than on their dtypes, and a device may compile
/// several kernels for each cast. So these are a plain copy of each size, and one cast for each
/// pair of sizes. The quick ones have each size as a source and as a destination.
std::vector<Cast> layout_casts(Depth depth) {
  std::vector<Cast> casts{{uint8, uint8},     {float16, float16}, {float32, float32},
                          {float64, float64}, {int8, uint64},     {float16, float8_e4m3fn},
                          {float32, float16}, {int64, int32},     {complex128, complex128}};
  if (depth == Depth::quick) return casts;
  casts.insert(casts.end(), {{int8, uint8},
                             {float8_e5m2, int16},
                             {float8_e4m3fn, float32, Mode::saturate},
                             {bfloat16, float16, Mode::exact},
                             {bfloat16, float32, Mode::unchecked},
                             {int16, uint64},
                             {float32, uint8, Mode::saturate},
                             {int32, float32, Mode::exact},
                             {float32, int64},
                             {int64, int8, Mode::unchecked},
                             {float64, bfloat16},
                             {float64, int64, Mode::exact},
                             {complex128, int4},
                             {float16, complex128},
                             {float64, float16, Mode::checked, Rounding::up}});
  return casts;
}

/// Checks a trial with values that fit. If the cast can fail, checks it again with several misfits,
/// of which the first in the view's order is seldom the first in memory.
void check_with_and_without_misfits(Context& context, Trial trial, const Samples& samples) {
  Random& random = context.random;
  Contents contents = Contents::scattered(samples.fitting, random);
  trial.options.all_or_nothing = random.one_in(8);
  check(context, trial, contents);

  const std::int64_t stored = trial.source.layout.stored_size();
  if (samples.misfits.empty() || stored == 0) return;
  for (std::int64_t left = random.pick({1, 2, 3, 8}); left > 0; --left) {
    const std::int64_t position = random.below(stored);
    contents.put(position, random.pick(samples.misfits));
  }
  trial.options.all_or_nothing = random.one_in(3);
  check(context, trial, contents);
}

/// Makes a random trial of about `max_size` elements at most.
using Generator = Trial (*)(Context& context, const Cast& cast, std::int64_t max_size);

/// The trials grow, so that the first to fail is a small one.
void check_property(Context& context, const Cast& cast, Generator generate) {
  constexpr std::int64_t largest = 20'000;
  const Samples samples = context.samples.distinct(cast);
  const std::int64_t count = context.effort(30, 100, 2'000);
  for (std::int64_t turn = 1; turn <= count; ++turn) {
    const std::int64_t max_size = 4 + largest * turn * turn * turn / (count * count * count);
    check_with_and_without_misfits(context, generate(context, cast, max_size), samples);
  }
}

Trial strided(Context& context, const Cast& cast, std::int64_t max_size) {
  const Dims shape = random_shape(context.random, max_size);
  const SlicedLayout source = random_source_layout(context.random, shape);
  return make_trial(cast, source, random_layout(context.random, shape));
}

/// An extent that is awkward for tiles: tiny, or at or beside a multiple of a tile's side.
std::int64_t awkward_extent(Random& random, std::int64_t longest) {
  while (true) {
    const std::int64_t side = random.pick({2, 4, 8, 16, 32, 48, 64, 96, 128, 256, 512});
    const std::int64_t extent = side + random.between(-1, 1);
    if (extent <= longest) return extent;
  }
}

/// A matrix, or a batch of them, whose rows are contiguous on one side and columns on the other.
Trial transposed(Context& context, const Cast& cast, std::int64_t max_size) {
  Random& random = context.random;
  const std::int64_t room = 4 * max_size;
  const std::int64_t batch = random.pick({1, 1, 3});
  std::int64_t rows = awkward_extent(random, room / batch);
  std::int64_t columns = awkward_extent(random, room / batch / rows);
  if (random.one_in(2)) std::swap(rows, columns);

  SlicedLayout source{{{batch}, {rows}, {columns}}};
  SlicedLayout destination = source;
  source.order = random.one_in(3) ? std::vector{2, 0, 1} : std::vector{0, 2, 1};
  if (random.one_in(2)) std::swap(source, destination);
  for (SlicedLayout* layout : {&source, &destination}) {
    if (random.one_in(2)) continue;
    layout->start = random.below(9);
    for (SlicedAxis& axis : layout->axes) {
      axis.step = random.pick({1, 1, 1, -1});
      axis.padding = random.pick({0, 0, 1});
    }
  }
  return make_trial(cast, source, destination);
}

/// Two views of one buffer: unrelated, or alike but for their starts or directions.
Trial overlapping(Context& context, const Cast& cast, std::int64_t max_size) {
  Random& random = context.random;
  Trial trial = strided(context, cast, max_size);
  trial.shares_buffer = true;
  if (random.one_in(3)) return trial;

  SlicedLayout& source = trial.source.layout;
  source = trial.destination.layout;
  if (random.one_in(4)) return trial;
  source.start = random.below(4);
  trial.destination.layout.start = random.below(4);
  for (SlicedAxis& axis : source.axes) {
    if (random.one_in(4)) axis.step = -axis.step;
  }
  return trial;
}

Trial from_host(Context& context, const Cast& cast, std::int64_t max_size) {
  Trial trial = strided(context, cast, max_size);
  trial.source.placement = random_host_placement(context.random);
  return trial;
}

Trial to_host(Context& context, const Cast& cast, std::int64_t max_size) {
  Trial trial = strided(context, cast, max_size);
  trial.destination.placement = random_host_placement(context.random);
  return trial;
}

/// Between any two of the host and the device's kinds of memory.
Trial between_containers(Context& context, const Cast& cast, std::int64_t max_size) {
  Trial trial = strided(context, cast, max_size);
  std::vector<BufferPlacement> placements{{.is_host = true}};
  for (const std::string& container : context.device.info().containers) {
    placements.push_back({.container = container});
  }
  trial.source.placement = context.random.pick(placements);
  trial.destination.placement = context.random.pick(placements);
  return trial;
}

}  // namespace

void add_layout_cases(Cases& cases, Depth depth) {
  const auto add = [&cases](const Cast& cast, const char* property, Generator generate) {
    cases.push_back({text("layout/", cast.name(), "/", property),
                     [=](Context& context) { check_property(context, cast, generate); }});
  };
  for (const Cast& cast : layout_casts(depth)) {
    add(cast, "strided", strided);
    add(cast, "transposed", transposed);
    add(cast, "overlapping", overlapping);
    add(cast, "from_host", from_host);
    add(cast, "to_host", to_host);
  }
  add({float32, float32}, "containers", between_containers);
  add({float32, float16}, "containers", between_containers);
}

}  // namespace crosscast::conformance
