// "large/...": copies of tens of MiB, which are split among threads and staging chunks, and written
// with streaming stores. Their sizes and starts are odd, so that the pieces have ragged ends.

#include <cstdint>
#include <string>

#include "buffer.hpp"
#include "cases/groups.hpp"
#include "trial.hpp"

namespace crosscast::conformance {
namespace {

constexpr std::int64_t mebi = 1 << 20;

void check_large(Context& context, const Trial& trial, bool has_misfits) {
  Random& random = context.random;
  const Samples samples =
      context.samples.distinct({trial.source.dtype, trial.destination.dtype, trial.options.mode});
  Contents contents = Contents::scattered(samples.fitting, random);
  if (has_misfits) {
    // Far enough apart to fall in different pieces, and none near the start.
    const std::int64_t fifth = trial.source.layout.stored_size() / 5;
    for (std::int64_t part = 1; part < 5; ++part) {
      const std::int64_t position = part * fifth + random.below(fifth);
      contents.put(position, random.pick(samples.misfits));
    }
  }
  check(context, trial, contents);
}

/// Every other case relies on this, and would blame its own copy for a fault here.
void transfer(Context& context) {
  const Buffer buffer(context.device, {}, Image(48 * mebi + 5, context.random));
  if (const auto offset = buffer.original().first_difference(download(buffer.bytes())))
    fail("byte ", *offset, " of a large upload did not come back in a download");
}

Trial from_host(Trial trial) {
  trial.source.placement = {.is_host = true, .misalignment = 1};
  return trial;
}

Trial to_host(Trial trial) {
  trial.destination.placement = {.is_host = true, .misalignment = 1};
  return trial;
}

Trial in_one_buffer(Trial trial) {
  trial.shares_buffer = true;
  return trial;
}

Trial all_or_nothing(Trial trial) {
  trial.options.all_or_nothing = true;
  return trial;
}

Trial dense_trial(const Cast& cast, std::int64_t length) {
  return make_trial(cast, dense(length + 37, 1), dense(length + 37, 3));
}

}  // namespace

void add_large_cases(Cases& cases) {
  const auto add = [&cases](const std::string& name, const Trial& trial) {
    cases.push_back(
        {"large/" + name, [=](Context& context) { check_large(context, trial, false); }});
  };
  const auto add_misfits = [&cases](const std::string& name, const Trial& trial) {
    cases.push_back(
        {"large/misfits/" + name, [=](Context& context) { check_large(context, trial, true); }});
  };

  const Cast plain{float64, float64};
  const Cast narrowing{int64, int32};
  const SlicedLayout rows{{{1499}, {1499}}};
  const SlicedLayout columns{rows.axes, {1, 0}};
  const SlicedLayout backward{{{1499, -1}, {.extent = 1499, .step = -1, .padding = 5}}};
  const Trial flat = dense_trial(narrowing, 2 * mebi);
  const Trial transposed = make_trial(narrowing, columns, rows);
  const Trial reversed = make_trial(narrowing, rows, backward);

  cases.push_back({"large/transfers", transfer});
  add("dense/plain", dense_trial(plain, 5 * mebi));
  add("dense/widening", dense_trial({int8, uint64}, 5 * mebi));
  add("dense/narrowing", dense_trial({float32, float16}, 17 * mebi));
  add("transposed/plain", make_trial({float32, float32}, columns, rows));
  add("transposed/narrowing", transposed);
  add("reversed", reversed);
  add("broadcast", make_trial(narrowing, {{{1499, 0}, {1499}}}, rows));
  add("overlapping/shifted", in_one_buffer(dense_trial(plain, 2 * mebi)));
  add("overlapping/transposed", in_one_buffer(transposed));
  add("from_host/plain", from_host(dense_trial(plain, 2 * mebi)));
  add("from_host/transposed", from_host(transposed));
  add("to_host/plain", to_host(dense_trial(plain, 5 * mebi)));
  add("to_host/reversed", to_host(reversed));

  add_misfits("dense", flat);
  add_misfits("transposed", make_trial(narrowing, rows, columns));
  add_misfits("reversed", reversed);
  add_misfits("overlapping", in_one_buffer(flat));
  add_misfits("all_or_nothing", all_or_nothing(flat));
  add_misfits("from_host", from_host(reversed));
  add_misfits("to_host", to_host(make_trial(narrowing, backward, columns)));
}

}  // namespace crosscast::conformance
