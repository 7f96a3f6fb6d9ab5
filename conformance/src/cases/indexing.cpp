// "algorithm/index/...": indices, masks and joins.

#include "crosscast/indexing.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "axis_trials.hpp"
#include "cases/folds.hpp"
#include "cases/groups.hpp"
#include "evaluation.hpp"
#include "expectations.hpp"
#include "random_layout.hpp"

namespace crosscast::conformance {
namespace {

CROSSCAST_FUNCTION(uint, toggled, (uint a, uint b), { return a ^ b; });

/// Whole numbers that any of the dtypes here holds, and few of which are equal.
Draw elements(Random& random, DType dtype) {
  return dtype == uint32 ? odd_numbers(random) : whole_numbers(random, 0, 255);
}

/// The shape with `middle` in the place of `count` axes from `first` on.
Dims spliced(const Dims& shape, std::int64_t first, std::int64_t count, const Dims& middle) {
  std::vector<std::int64_t> extents(shape.begin(), shape.begin() + first);
  extents.insert(extents.end(), middle.begin(), middle.end());
  extents.insert(extents.end(), shape.begin() + first + count, shape.end());
  return extents;
}

std::int64_t size_of(std::span<const std::int64_t> extents) { return row_major(extents).size(); }

/// Some elements of an array, in the order and the shape in which they are taken.
struct Selection {
  /// Each point is a row-major position among `count` axes, from `first` on.
  Selection(const Dims& of, std::int64_t first, std::int64_t count, const Dims& middle,
            const std::vector<std::int64_t>& points)
      : shape(spliced(of, first, count, middle)) {
    const std::span<const std::int64_t> extents(of);
    const std::int64_t indexed = size_of(extents.subspan(first, count));
    const std::int64_t inner = size_of(extents.subspan(first + count));
    const std::int64_t outer = size_of(extents.first(first));
    for (std::int64_t block = 0; block < outer; ++block) {
      for (const std::int64_t point : points) {
        for (std::int64_t k = 0; k < inner; ++k)
          positions.push_back((block * indexed + point) * inner + k);
      }
    }
  }

  ExpectedArray taken_from(const Input& input) const {
    ExpectedArray expected{input.first.model().dtype, shape};
    for (const std::int64_t position : positions)
      expected.numbers.push_back(input.numbers[position]);
    return expected;
  }

  Numbers scattered(Numbers all, const Numbers& values,
                    const std::optional<KnownFold>& fold = std::nullopt) const {
    for (std::size_t k = 0; k < positions.size(); ++k) {
      Real& element = all[positions[k]];
      element = fold ? (*fold)(element, values[k]) : values[k];
    }
    return all;
  }

  Dims shape;
  std::vector<std::int64_t> positions;
};

/// Random indices for one or two axes of a shape. They repeat, and some count from the end.
struct Indices {
  Indices(Context& context, int trial, const Dims& shape) {
    Random& random = context.random;
    const std::int64_t rank = std::ssize(shape);
    const std::int64_t count = trial > 0 && rank > 1 && random.one_in(3) ? 2 : 1;
    first_axis = trial > 0 ? static_cast<int>(random.below(rank - count + 1)) : 0;
    const std::int64_t indexed =
        size_of(std::span<const std::int64_t>(shape).subspan(first_axis, count));
    const std::int64_t most = std::max<std::int64_t>(60'000 / (size_of(shape) / indexed), 2);
    const Dims own = trial > 0 ? random_shape(random, most) : Dims{most | 1};

    std::vector<std::int64_t> points(size_of(own));
    for (std::int64_t k = 0; k < count; ++k) {
      const std::int64_t extent = shape[first_axis + k];
      const DType dtype = trial > 0 ? random.pick<DType>({int32, int64, uint32, uint64}) : int32;
      const PlacedArray index(
          context, {dtype, trial > 0 ? random_source_layout(random, own) : row_major(own)},
          whole_numbers(random, dtype.kind() == DTypeKind::signed_integer ? -extent : 0,
                        extent - 1));
      arrays.emplace_back(index.array());
      for (std::size_t at = 0; at < points.size(); ++at) {
        points[at] = points[at] * extent +
                     (static_cast<std::int64_t>(index.numbers()[at]) + extent) % extent;
      }
    }
    selection = {shape, first_axis, count, own, points};
  }

  int first_axis;
  std::vector<Expression> arrays;
  Selection selection{{}, 0, 0, {}, {}};
};

void takes(Context& context, DType dtype) {
  for (int trial = 0; trial < trial_count(context); ++trial) {
    const Input input(context, {dtype, trial_layout(context, trial)},
                      elements(context.random, dtype), /*is_fused=*/trial % 3 == 2);
    const Indices indices(context, trial, input.shape());
    expect_numbers(
        under_test(context,
                   [&] { return take_points(input.values(), indices.arrays, indices.first_axis); }),
        indices.selection.taken_from(input), input.subject("a take", {indices.first_axis}));
    input.expect_unchanged();
  }
}

void scatters(Context& context, DType dtype, const std::optional<KnownFold>& fold) {
  const Draw draw = elements(context.random, dtype);
  const auto combine = fold ? std::optional(fold->combine) : std::nullopt;
  for (int trial = 0; trial < trial_count(context); ++trial) {
    const PlacedArray destination(context,
                                  {dtype, trial_layout(context, trial, /*is_written=*/true)}, draw);
    const Indices indices(context, trial, destination.array().shape());
    const Dims& shape = indices.selection.shape;
    const Input values(
        context,
        {dtype, trial > 0 ? random_source_layout(context.random, shape) : row_major(shape)}, draw,
        /*is_fused=*/trial % 2 == 1 && !shape.empty());
    under_test(context, [&] {
      scatter_points(destination.array(), indices.arrays, values.values(), indices.first_axis,
                     combine);
    });
    destination.expect_holds(
        indices.selection.scattered(destination.numbers(), values.numbers, fold),
        values.subject("a scatter", {indices.first_axis}));
  }
}

template <class Action>
void expect_out_of_range(std::int64_t index, std::int64_t at, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::no_route) throw;
    const std::string_view message = error.what();
    if (error.code() == ErrorCode::out_of_bounds &&
        message.starts_with(text("index ", index, ' ')) &&
        message.ends_with(text("element [", at, "] of the indices")))
      return;
    fail("expected that the index ", index, " at [", at, "] is refused, not: ", message);
  }
  fail("the index ", index, " at [", at, "] was not refused");
}

/// Each wrong index comes before the earlier ones, so it is the one to be named. In 32 bits, the
/// first would be in range.
void out_of_range(Context& context) {
  const Draw draw = odd_numbers(context.random);
  const PlacedArray target(context, {uint32, dense(100)}, draw);
  const Array indices =
      PlacedArray(context, {int64, dense(50'001)}, whole_numbers(context.random, -100, 99)).array();
  under_test(context, [&] { take(target.array(), indices); });
  std::int64_t at = indices.size() - 1;
  for (const std::int64_t index :
       Dims{(std::int64_t{1} << 32) + 5, 100, -101, INT64_MIN, INT64_MAX}) {
    indices.set({at}, index);
    expect_out_of_range(index, at, [&] { take(target.array(), indices); });
    expect_out_of_range(index, at, [&] { scatter(target.array(), indices, 1); });
    expect_out_of_range(index, at, [&] { scatter(target.array(), indices, 1, 0, Fold::sum); });
    target.expect_holds(target.numbers(), "a scatter with an index out of range");
    at /= 3;
  }
}

/// Calls `visit(mask, selection)` with masks that are true nowhere, seldom, often and everywhere.
template <class Visit>
void for_each_mask(Context& context, int trial, const Dims& shape, const Visit& visit) {
  Random& random = context.random;
  const std::int64_t rank =
      trial % 2 == 0 ? std::ssize(shape) : random.between(1, std::ssize(shape));
  const Dims leading = std::span<const std::int64_t>(shape).first(rank);
  const PlacedArray levels(
      context, {uint8, trial > 0 ? random_source_layout(random, leading) : row_major(leading)},
      whole_numbers(random, 0, 99));
  for (const int limit : {0, 2, 50, 100}) {
    std::vector<std::int64_t> points;
    for (std::int64_t at = 0; at < size_of(leading); ++at) {
      if (levels.numbers()[at] < limit) points.push_back(at);
    }
    visit(levels.array() < limit, Selection(shape, 0, rank, {std::ssize(points)}, points));
  }
}

/// The first is long enough for several tiles.
SlicedLayout masked_layout(Context& context, int trial, bool is_written) {
  return trial == 0 ? dense(50'001) : trial_layout(context, trial - 1, is_written);
}

void masked_takes(Context& context) {
  for (int trial = 0; trial < context.effort(1, 5, 40); ++trial) {
    const Input input(context, {uint32, masked_layout(context, trial, /*is_written=*/false)},
                      odd_numbers(context.random), /*is_fused=*/trial % 4 < 2);
    for_each_mask(
        context, trial, input.shape(), [&](const Expression& mask, const Selection& selection) {
          expect_numbers(under_test(context, [&] { return take_where(input.values(), mask); }),
                         selection.taken_from(input), input.subject("a take by a mask", {0}));
        });
  }
}

void masked_scatters(Context& context) {
  const Draw draw = odd_numbers(context.random);
  for (int trial = 0; trial < context.effort(1, 5, 40); ++trial) {
    const OperandModel model{uint32, masked_layout(context, trial, /*is_written=*/true)};
    for_each_mask(
        context, trial, model.layout.shape(),
        [&](const Expression& mask, const Selection& selection) {
          const PlacedArray destination(context, model, draw);
          const PlacedArray values(context, {uint32, row_major(selection.shape)}, draw);
          under_test(context, [&] { scatter_where(destination.array(), mask, values.array()); });
          destination.expect_holds(selection.scattered(destination.numbers(), values.numbers()),
                                   "a scatter by a mask");
          under_test(context, [&] { scatter_where(destination.array(), mask, 8); });
          destination.expect_holds(
              selection.scattered(destination.numbers(), Numbers(values.numbers().size(), 8)),
              "a fill by a mask");
        });
  }
}

void joins(Context& context) {
  const Draw draw = odd_numbers(context.random);
  for (int trial = 0; trial < trial_count(context); ++trial) {
    const Input first = trial_input(context, trial, uint32, draw);
    const Dims shape = first.shape();
    const Input second(context, {uint32, row_major(shape)}, draw);
    const int axis = trial > 0 ? static_cast<int>(context.random.below(std::ssize(shape))) : 0;

    // Parts of one shape give the same elements in both ways.
    const std::int64_t block = size_of(std::span<const std::int64_t>(shape).subspan(axis));
    Numbers joined;
    for (std::int64_t start = 0; start < size_of(shape); start += block) {
      for (const Input* part : {&first, &second}) {
        joined.insert(joined.end(), part->numbers.begin() + start,
                      part->numbers.begin() + start + block);
      }
    }
    const std::vector<Expression> parts{first.values(), second.values()};
    expect_numbers(under_test(context, [&] { return concatenate(parts, axis); }),
                   {uint32, spliced(shape, axis, 1, {2 * shape[axis]}), joined},
                   first.subject("a concatenation", {axis}));
    expect_numbers(under_test(context, [&] { return stack(parts, axis); }),
                   {uint32, spliced(shape, axis, 0, {2}), joined},
                   first.subject("a stack", {axis}));
  }
}

}  // namespace

void add_indexing_cases(Cases& cases, Depth depth) {
  std::vector<DType> dtypes{uint32};
  std::vector<KnownFold> folds = builtin_folds();
  if (depth == Depth::quick) {
    folds.erase(folds.begin() + 1, folds.end());
  } else {
    dtypes.insert(dtypes.end(), {uint8, float16, int64});
    folds.push_back({"function", toggled, [](std::uint32_t a, std::uint32_t b) { return a ^ b; }});
  }

  Cases own{{"out-of-range", out_of_range},
            {"mask/take", masked_takes},
            {"mask/scatter", masked_scatters},
            {"join", joins}};
  for (const DType dtype : dtypes) {
    own.push_back({text("take/", dtype), [=](Context& context) { takes(context, dtype); }});
    own.push_back({text("scatter/last/", dtype),
                   [=](Context& context) { scatters(context, dtype, std::nullopt); }});
  }
  for (const KnownFold& fold : folds) {
    own.push_back(
        {text("scatter/", fold.name), [=](Context& context) { scatters(context, uint32, fold); }});
  }
  for (const auto& [name, run] : own) cases.push_back({"algorithm/index/" + name, run});
}

}  // namespace crosscast::conformance
