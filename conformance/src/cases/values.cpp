// "values/FROM/TO/MODE": the bits and the refusals of each cast.
//
// Below Depth::thorough every array is dense and aligned, so that a case needs only one kernel.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cases/groups.hpp"
#include "crosscast/conformance/value_sets.hpp"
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
  for (const std::uint64_t source : boundary_values(cast.from, cast.to)) {
    const Sample sample = make_sample(cast, source);
    if (!sample.result) check_lone_misfit(context, cast, sample, Contents(zero_sample));
  }
  if (context.depth == Depth::thorough) {
    for (const Sample& misfit : samples.misfits) {
      check_lone_misfit(context, cast, misfit, Contents(zero_sample));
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

}  // namespace

std::vector<Cast> value_casts(Depth depth) {
  // In the quick sample each mode pairs every dtype with the one this far along the list, so each
  // dtype is a source and a destination in every mode. These distances take in the common casts.
  constexpr std::array<std::size_t, all_modes.size()> quick_distances{7, 13, 2, 14};
  constexpr std::size_t count = builtin_dtypes.size();

  std::vector<Cast> casts;
  for (std::size_t from = 0; from < count; ++from) {
    for (std::size_t to = 0; to < count; ++to) {
      for (std::size_t mode = 0; mode < all_modes.size(); ++mode) {
        if (depth == Depth::quick && to != (from + quick_distances[mode]) % count) continue;
        casts.push_back({builtin_dtypes[from], builtin_dtypes[to], all_modes[mode]});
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
}

}  // namespace crosscast::conformance
