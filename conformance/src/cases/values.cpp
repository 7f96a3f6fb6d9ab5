// "values/FROM/TO/MODE" and "rounding/FROM/TO/MODE/ROUNDING": the bits and the refusals of each
// cast.
//
// Below Depth::thorough every array is dense and aligned, so that a case needs only one kernel.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cases/groups.hpp"
#include "elements.hpp"
#include "number_format.hpp"
#include "random_layout.hpp"
#include "trial.hpp"

namespace crosscast::conformance {
namespace {

/// Two of the widest vectors of the narrowest elements, and a tail.
constexpr int longest_short_array = 2 * 64 + 3;

void check_dense(Context& context, const Cast& cast, std::int64_t length,
                 const Contents& contents) {
  check(context, make_trial(cast, dense(length), dense(length)), contents);
}

void check_fitting(Context& context, const Cast& cast, std::vector<Sample> fitting) {
  Random& random = context.random;
  const bool is_thorough = context.depth == Depth::thorough;
  for (int turn = 1; turn <= (is_thorough ? longest_short_array : 6); ++turn) {
    const std::int64_t length =
        is_thorough || turn == 1 ? turn : random.between(2, longest_short_array);
    check_dense(context, cast, length, Contents::scattered(fitting, random));
  }

  // In order, a vector's lanes are alike and take a kernel's shortcuts. Shuffled, they differ.
  const std::int64_t count = std::ssize(fitting);
  check_dense(context, cast, count, Contents::in_order(fitting));
  random.shuffle(fitting);
  check_dense(context, cast, count, Contents::in_order(fitting));

  if (is_thorough) {
    const Contents contents = Contents::in_order(fitting);
    check(context, make_trial(cast, dense(count, 1), dense(count, 3)), contents);
    check(context, make_trial(cast, {{{count, -2}}}, {{{count, 3}}}), contents);
  }
}

/// The only misfit of a short array, often in its last place.
void check_lone_misfit(Context& context, const Cast& cast, const Sample& misfit, Contents rest) {
  Random& random = context.random;
  const std::int64_t length = random.between(1, longest_short_array);
  const std::int64_t position = random.one_in(4) ? length - 1 : random.below(length);
  check_dense(context, cast, length, rest.put(position, misfit));
}

void check_misfits(Context& context, const Cast& cast, const Samples& samples) {
  Random& random = context.random;

  // Among zeros, since an unusual neighbour could send the block down a slower, more careful path.
  for (const Bits source : boundary_elements(cast.from, cast.to)) {
    const Sample sample = make_sample(cast, source);
    if (!sample.result) check_lone_misfit(context, cast, sample, Contents(filler_for(cast)));
  }
  if (context.depth == Depth::thorough) {
    for (const Sample& misfit : samples.misfits) {
      check_lone_misfit(context, cast, misfit, Contents(filler_for(cast)));
    }
  }
  for (int left = context.effort(8, 16, 256); left > 0; --left) {
    const Sample misfit = random.pick(samples.misfits);
    check_lone_misfit(context, cast, misfit, Contents::scattered(samples.fitting, random));
  }

  // Several misfits, in an array of many blocks.
  constexpr std::int64_t length = 10'007;
  Contents contents = Contents::scattered(samples.fitting, random);
  for (int left = 5; left > 0; --left) {
    const std::int64_t position = random.below(length);
    contents.put(position, random.pick(samples.misfits));
  }
  check_dense(context, cast, length, contents);
}

void check_values(Context& context, const Cast& cast) {
  const Samples samples = context.samples.all(cast);
  check_fitting(context, cast, samples.fitting);
  if (!samples.misfits.empty()) check_misfits(context, cast, samples);
}

/// A result depends on its position here, so each gets a sample of its own.
void check_draws(Context& context, const Trial& trial, const Cast& cast,
                 const std::vector<Bits>& sources) {
  const std::int64_t count = trial.source.layout.size();
  if (count == 0) return;
  std::vector<Sample> all;
  std::vector<Sample> fitting;
  for (std::int64_t position = 0; position < count; ++position) {
    all.push_back(make_sample(cast, sources[position % sources.size()], position));
    fitting.push_back(all.back().result ? all.back() : filler_for(cast));
  }
  check(context, trial, Contents::in_order(fitting));
  check(context, trial, Contents::in_order(all));
}

void check_stochastic(Context& context, Cast cast) {
  Random& random = context.random;
  cast.rounding = Rounding::stochastic(random.bits(),
                                       random.one_in(2) ? 0 : random.below(std::int64_t{1} << 40));
  const std::vector<Bits> sources =
      random.sample(source_elements(cast.from, cast.to, context.depth, random.bits()),
                    context.effort(5'000, 5'000, 1 << 20));
  const std::int64_t count = std::max<std::int64_t>(std::ssize(sources), 2'000);
  check_draws(context, make_trial(cast, dense(count), dense(count)), cast, sources);
  for (int left = context.effort(4, 2, 20); left > 0; --left) {
    const Dims shape = random_shape(random, 1'000);
    check_draws(context,
                make_trial(cast, random_layout(random, shape), random_layout(random, shape)), cast,
                sources);
  }
}

/// By the reference: whether some value lies between two of the destination's.
bool rounds(DType from, DType to) {
  return std::ranges::any_of(boundary_elements(from, to), [&](Bits element) {
    const auto rounded = [&](const Rounding& rounding) {
      return reference_element(from, to, element, Mode::saturate, rounding);
    };
    return rounded(Rounding::up) != rounded(Rounding::down);
  });
}

/// Below Depth::thorough, the modes take turns.
std::vector<Cast> rounding_casts(Depth depth) {
  const Rounding stochastic = Rounding::stochastic(0);
  if (depth == Depth::quick) {
    return {{float32, bfloat16, Mode::checked, stochastic},
            {float64, float4_e2m1fn, Mode::saturate, stochastic},
            {float32, int16, Mode::checked, Rounding::nearest},
            {float32, float8_e8m0fnu, Mode::saturate, Rounding::up},
            {int64, float16, Mode::unchecked, Rounding::toward_zero},
            {complex128, complex64, Mode::checked, Rounding::down}};
  }
  constexpr std::array modes{Mode::checked, Mode::saturate, Mode::unchecked};
  std::vector<Cast> casts;
  std::size_t turn = 0;
  for (const DType from : all_dtypes) {
    for (const DType to : all_dtypes) {
      if (!rounds(from, to)) continue;
      const Rounding unusual =
          number_format(part_of(to)).is_float() ? Rounding::toward_zero : Rounding::nearest;
      for (const Rounding& rounding : {unusual, Rounding::up, Rounding::down, stochastic}) {
        ++turn;
        for (std::size_t k = 0; k < (depth == Depth::thorough ? modes.size() : 1); ++k)
          casts.push_back({from, to, modes[(turn + k) % modes.size()], rounding});
      }
    }
  }
  return casts;
}

}  // namespace

std::vector<Cast> value_casts(Depth depth) {
  // In the quick sample each mode pairs every basic dtype with the one this far along their list,
  // so each is a source and a destination in every mode. These distances take in the common casts.
  // Each other dtype is a source and a destination once, beside a basic one.
  constexpr std::array<std::size_t, all_modes.size()> quick_distances{7, 13, 2, 14};
  constexpr std::size_t basic = builtin_dtypes.size();
  const auto is_quick = [&](std::size_t from, std::size_t to, std::size_t mode) {
    const std::size_t other = std::max(from, to);
    if (other < basic) return to == (from + quick_distances[mode]) % basic;
    return mode == other % all_modes.size() && std::min(from, to) == bfloat16.id() - 1 + other % 3;
  };

  std::vector<Cast> casts;
  for (std::size_t from = 0; from < all_dtypes.size(); ++from) {
    for (std::size_t to = 0; to < all_dtypes.size(); ++to) {
      for (std::size_t mode = 0; mode < all_modes.size(); ++mode) {
        if (depth != Depth::quick || is_quick(from, to, mode))
          casts.push_back({all_dtypes[from], all_dtypes[to], all_modes[mode]});
      }
    }
  }
  return casts;
}

void add_value_cases(Cases& cases, Depth depth) {
  for (const Cast& cast : value_casts(depth)) {
    cases.push_back(
        {"values/" + cast.name(), [cast](Context& context) { check_values(context, cast); }});
  }
  for (const Cast& cast : rounding_casts(depth)) {
    cases.push_back({"rounding/" + cast.name(), [cast](Context& context) {
                       cast.rounding.is_stochastic() ? check_stochastic(context, cast)
                                                     : check_values(context, cast);
                     }});
  }
}

}  // namespace crosscast::conformance
