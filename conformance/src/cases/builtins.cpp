// "builtin/TYPE/FORM/FIRST..LAST" and "builtin/TYPE/atomics": each row of the table, against its
// rule.

#include <cmath>
#include <cstdint>
#include <iomanip>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bits.hpp"
#include "builtins/batch.hpp"
#include "cases/groups.hpp"
#include "crosscast/function.hpp"
#include "crosscast/sdk/dialect/elementary.hpp"
#include "evaluation.hpp"

namespace crosscast::conformance {
namespace {

/// What the shared definition gives, for a call that has one.
std::optional<Expected> same_everywhere(const Call& call) {
  if (call.element != float32) return std::nullopt;
  std::string_view name = call.operation->name;
  if (name == "sincos") name = call.result == 0 ? "sin" : "cos";
#define CROSSCAST_CASE(each) \
  if (name == #each) return exactly(dialect::elementary::each(static_cast<float>(call.x())));
  CROSSCAST_DETAIL_REPRODUCIBLE(CROSSCAST_CASE)
#undef CROSSCAST_CASE
  return std::nullopt;
}

/// Gathers a line for each built-in that is wrong, so that one does not hide the next.
class Verdict {
 public:
  /// Checks each value against the call that `call_at` gives for its position.
  template <class CallAt>
  void check(const Device& device, const sdk::Operation& operation, DType dtype,
             const Column& values, const CallAt& call_at) {
    const Rule& rule = rule_for(operation);
    const bool flushes = has_feature(device, "flushes_subnormals");
    const bool is_reproducible = has_feature(device, "reproducible_math");
    std::int64_t defined = 0;
    std::int64_t wrong = 0;
    std::string first;
    for (std::int64_t at = 0; at < std::ssize(values); ++at) {
      Call call = call_at(at);
      call.flushes_subnormals = flushes;
      Expected expected = expected_of(rule, call);
      if (expected.is_undefined) continue;
      ++defined;
      const Real actual = real_of(dtype, values[at]);
      if (is_reproducible && expected.accepts(dtype, actual))
        expected = same_everywhere(call).value_or(expected);
      if (expected.accepts(dtype, actual)) continue;
      if (wrong++ == 0) first = describe_fault(call, expected, dtype, values[at]);
    }
    if (defined == 0)
      add(text("the suite has no arguments for which ", operation.name, " is defined"));
    if (wrong > 0) add(text(first, " (", wrong, " of ", defined, " are wrong)"));
  }

  void add(const std::string& fault) { faults_ += (faults_.empty() ? "" : "\n") + fault; }

  void deliver() const {
    if (!faults_.empty()) fail(faults_);
  }

 private:
  static std::string describe_fault(const Call& call, const Expected& expected, DType dtype,
                                    std::uint64_t actual) {
    std::string fault =
        text(call.lanes > 1 ? text("lane ", call.lane, " of ") : "",
             call.result == 1 ? "the second result of " : "", call.describe(), " in ", call.element,
             " is ", describe_bits(dtype, actual), ", not ", expected.describe(dtype));
    const Real error = std::fabs(real_of(dtype, actual) - expected.value);
    if (expected.error == 0 || !std::isfinite(error)) return fault;
    return text(fault, ": off by ", std::setprecision(4), error / ulp_of(dtype, expected.value));
  }

  std::string faults_;
};

void check_batch(Context& context, const Batch& batch) {
  const Arguments arguments =
      make_arguments(batch.element, batch.lanes, context.depth, context.random);
  Verdict verdict;
  for (const Answers& answers : run_batch(context, batch, arguments)) {
    verdict.check(context.device, *answers.use.operation, answers.dtype, answers.values,
                  [&](std::int64_t at) { return call_at(batch, arguments, answers, at); });
  }
  verdict.deliver();
}

std::vector<const sdk::Operation*> atomics_of(DType element) {
  std::vector<const sdk::Operation*> atomics;
  for (const sdk::Operation& row : sdk::builtins) {
    if (row.is_atomic() && row.types.contains(element.id())) atomics.push_back(&row);
  }
  return atomics;
}

/// One run of all the atomics of a type, each on cells of its own. Position p works on the cell
/// p % before.size(), with the operands y[p] and z[p].
class AtomicRun {
 public:
  AtomicRun(Context& context, DType element, Column before, Column y, Column z)
      : element_(element), before_(std::move(before)), y_(std::move(y)), z_(std::move(z)) {
    const std::string type = sdk::dialect_name(element.id());
    std::string source = text("int atomics(", type, " y, ", type, " z, long position, long count, ",
                              "long cell_count, ", type, "* cells, ", type, "* olds) {\n",
                              " long cell = position % cell_count;\n");
    Column cells;
    for (const sdk::Operation* atomic : atomics_of(element)) {
      const std::string_view operands(", y, z", 3 * (atomic->parameters.size() - 1));
      source += text(" olds[position] = ", atomic->name, "(&cells[cell]", operands,
                     "); position += count; cell += cell_count;\n");
      cells.insert(cells.end(), before_.begin(), before_.end());
    }

    const Device& device = context.device;
    const Array cell_array = to_array(device, element, cells);
    const Array olds = empty(device, {std::ssize(atomics_of(element)) * std::ssize(y_)}, element);
    compute(context, function(source + " return 0;\n}")(
                         to_array(device, element, y_), to_array(device, element, z_),
                         element_index(), std::ssize(y_), std::ssize(before_), cell_array, olds));
    after_ = to_column(cell_array);
    olds_ = to_column(olds);
  }

  const Column& before() const { return before_; }
  Column after(std::size_t atomic) const { return part(after_, atomic, before_.size()); }
  Column olds(std::size_t atomic) const { return part(olds_, atomic, y_.size()); }

  Call call(const sdk::Operation& atomic, const std::uint64_t& old, std::size_t position) const {
    Call call{.operation = &atomic, .element = element_};
    const std::uint64_t* const arguments[] = {&old, &y_[position], &z_[position]};
    for (std::size_t k = 0; k < atomic.parameters.size(); ++k) {
      call.arguments[k] = {element_, arguments[k]};
    }
    return call;
  }

 private:
  static Column part(const Column& whole, std::size_t number, std::size_t size) {
    return {&whole[number * size], &whole[number * size] + size};
  }

  DType element_;
  Column before_, y_, z_, after_, olds_;
};

void check_atomics_alone(Context& context, DType element) {
  const Arguments arguments = make_arguments(element, 1, context.depth, context.random);
  const AtomicRun run(context, element, arguments[0], arguments[1], arguments[2]);
  Verdict verdict;
  std::size_t number = 0;
  for (const sdk::Operation* atomic : atomics_of(element)) {
    if (run.olds(number) != run.before()) {
      verdict.add(text(atomic->name, " in ", element, " does not return the old value"));
    }
    verdict.check(context.device, *atomic, element, run.after(number++),
                  [&](std::int64_t at) { return run.call(*atomic, run.before()[at], at); });
  }
  verdict.deliver();
}

/// In any order of the updates, each value that a cell takes is then seen once: by the next update,
/// or at the end. Two updates that race see the same value, and what one of them wrote is lost.
void check_atomics_in_contention(Context& context, DType element) {
  constexpr std::size_t cell_count = 3;
  Random& random = context.random;
  const std::int64_t count = context.effort(20'000, 100'000, 1'000'000);
  // Small operands let a compare-and-swap succeed, a counter wrap, and a float sum stay exact.
  const Column before = random_column(element, cell_count, random, 0, 7);
  const Column y = random_column(element, count, random, 0, 7);
  const AtomicRun run(context, element, before, y, random_column(element, count, random, 0, 7));

  Verdict verdict;
  std::size_t number = 0;
  for (const sdk::Operation* atomic : atomics_of(element)) {
    const Rule& rule = rule_for(*atomic);
    const Column olds = run.olds(number);
    const Column after = run.after(number++);
    Column balance;
    for (std::size_t cell = 0; cell < cell_count; ++cell) {
      balance.push_back(scramble(before[cell]) - scramble(after[cell]));
    }
    for (std::size_t at = 0; at < olds.size(); ++at) {
      const std::uint64_t written =
          bits_of(element, rule.apply(run.call(*atomic, olds[at], at)).value);
      balance[at % cell_count] += scramble(written) - scramble(olds[at]);
    }
    if (balance != Column(cell_count, 0)) {
      verdict.add(text(atomic->name, " in ", element, " lost an update under contention"));
    }
  }
  verdict.deliver();
}

}  // namespace

void add_builtin_cases(Cases& cases, Depth depth) {
  for (const Batch& batch : batches(depth)) {
    cases.push_back(
        {"builtin/" + batch.name(), [=](Context& context) { check_batch(context, batch); }});
  }
  for (const DType element : builtin_dtypes) {
    if (atomics_of(element).empty() || (depth == Depth::quick && element != uint32)) continue;
    cases.push_back({text("builtin/", element, "/atomics/alone"),
                     [=](Context& context) { check_atomics_alone(context, element); }});
    cases.push_back({text("builtin/", element, "/atomics/contention"),
                     [=](Context& context) { check_atomics_in_contention(context, element); }});
  }
}

}  // namespace crosscast::conformance
