/* Expressions, user functions, reductions, scans and sorts. */
#include "building.h"

static xc_dtype dtype_of(crosscast_expression* value) {
  crosscast_expression_info info = {.struct_size = sizeof info};
  OK(crosscast_expression_get_info(value, &info, &error));
  return info.dtype;
}

static void operators_and_built_ins_go_by_name(void) {
  crosscast_expression* x = VALUES(XC_FLOAT32, 0, 4, 9);
  crosscast_expression* four = whole(4);
  HOLDS(evaluated(APPLY("subtract", APPLY("sqrt", x), four)), -4, -2, -1);
  HOLDS(evaluated(APPLY("where", APPLY("less", x, four), four, x)), 4, 4, 9);
  HOLDS(evaluated(APPLY("greater", x, four)), 0, 0, 1);
  HOLDS(evaluated(APPLY("greater_equal", x, four)), 0, 1, 1);
  HOLDS(evaluated(APPLY("logical_and", x, APPLY("subtract", x, four))), 0, 0, 1);
  HOLDS(evaluated(APPLY("logical_or", x, APPLY("equal", x, four))), 0, 1, 1);
  HOLDS(evaluated(APPLY("logical_not", x)), 1, 0, 0);

  crosscast_expression* result;
  OK(crosscast_expression_apply("frexp", 1, &x, 1, &result, &error));
  HOLDS(evaluated(keep(result)), 0, 3, 4);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "did you mean \"sqrt\"",
        crosscast_expression_apply("sqrrt", 1, &x, 0, &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "add takes 2 arguments, not 0",
        crosscast_expression_apply("add", 0, NULL, 0, &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "greater takes 2 arguments, not 1",
        crosscast_expression_apply("greater", 1, &x, 0, &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "logical_not has no result 1",
        crosscast_expression_apply("logical_not", 1, &x, 1, &result, &error));
}

static void only_a_scalar_keeps_its_dtype(void) {
  const double half = 0.5;
  const uint8_t truth = 2;
  crosscast_expression* x = VALUES(XC_FLOAT16, 3);
  crosscast_expression* literal;
  CHECK(dtype_of(APPLY("add", VALUES(XC_INT8, 3), whole(1))) == XC_INT8);
  OK(crosscast_expression_float(half, &literal, &error));
  CHECK(dtype_of(APPLY("add", x, keep(literal))) == XC_FLOAT16);
  HOLDS(evaluated(APPLY("add", x, literal)), 3.5);
  OK(crosscast_expression_scalar(XC_FLOAT64, &half, &literal, &error));
  CHECK(dtype_of(APPLY("add", x, keep(literal))) == XC_FLOAT64);
  HOLDS(evaluated(APPLY("add", x, literal)), 3.5);
  OK(crosscast_expression_scalar(XC_BOOL, &truth, &literal, &error));
  HOLDS(evaluated(APPLY("add", x, keep(literal))), 4);

  xc_dtype wide;
  OK(crosscast_dtype_find(runtime, "float64x16", &wide, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "a scalar has a real built-in dtype",
        crosscast_expression_scalar(wide, &half, &literal, &error));
}

static void an_assignment_fills_several_arrays(void) {
  crosscast_array* outputs[] = {reshaped(ARRAY(toy, XC_INT8, 0, 0, 0, 0), DIMS(2, 2)),
                                reshaped(ARRAY(toy, XC_UINT8, 0, 0, 0, 0), DIMS(2, 2))};
  crosscast_expression* values[2];
  OK(crosscast_expression_element_index(&values[0], &error));
  OK(crosscast_expression_element_index_along(-1, &values[1], &error));
  keep(values[0]);
  values[1] = APPLY("multiply", keep(values[1]), whole(1000));
  const crosscast_error_info misfit =
      FAILS(CROSSCAST_DOES_NOT_FIT, "uint8", crosscast_assign(2, values, outputs, NULL, &error));
  CHECK(misfit.rank == 2 && misfit.index[0] == 0 && misfit.index[1] == 1 && misfit.value == 1000);
  OK(crosscast_assign(2, values, outputs, OPTIONS(cast, .mode = XC_MODE_SATURATE), &error));
  HOLDS(outputs[0], 0, 1, 2, 3);
  HOLDS(outputs[1], 0, 255, 0, 255);

  crosscast_expression_info info = {.struct_size = sizeof info};
  OK(crosscast_expression_get_info(of(reshaped(outputs[0], DIMS(1, 4))), &info, &error));
  CHECK(info.rank == 2 && info.shape[0] == 1 && info.shape[1] == 4);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "no output", crosscast_assign(0, NULL, NULL, NULL, &error));
}

static void casts_follow_their_modes(void) {
  crosscast_expression* x = VALUES(XC_INT16, 5, 257);
  crosscast_expression* wrapped;
  crosscast_array* result;
  OK(crosscast_expression_cast(x, XC_UINT8, OPTIONS(cast, .mode = XC_MODE_UNCHECKED), &wrapped,
                               &error));
  HOLDS(evaluated(keep(wrapped)), 5, 1);
  OK(crosscast_reduce(wrapped, "sum", NULL, &result, &error));
  HOLDS(keep(result), 6);
  OK(crosscast_evaluate(x, XC_INT8, OPTIONS(cast, .mode = XC_MODE_SATURATE), &result, &error));
  HOLDS(keep(result), 5, 127);
  FAILS(CROSSCAST_DOES_NOT_FIT, "257", crosscast_evaluate(x, XC_INT8, NULL, &result, &error));
}

static void a_user_function_has_dependencies_and_a_preamble(void) {
  crosscast_function* twice = function_of("int twice(int x) { return 2 * x; }");
  crosscast_function* tally;
  OK(crosscast_function_create(
      "void tally(int x, int* total) { atomic_add(total, twice(x) + STEP); }", 1, &twice,
      OPTIONS(function, .preamble = "#define STEP 10"), &tally, &error));
  crosscast_array* total = ARRAY(toy, XC_INT32, 100);
  crosscast_expression* call;
  OK(crosscast_expression_call(keep(tally), OPERANDS(VALUES(XC_INT8, 1, 2), of(total)), &call,
                               &error));
  OK(crosscast_for_each(keep(call), &error));
  HOLDS(total, 126);

  crosscast_expression_info info = {.struct_size = sizeof info};
  FAILS(CROSSCAST_INVALID_ARGUMENT, "", crosscast_expression_get_info(call, &info, &error));
  OK(crosscast_expression_call(function_of("int bad(int x) { return undeclared; }"),
                               OPERANDS(of(total)), &call, &error));
  FAILS(CROSSCAST_COMPILE_ERROR, "undeclared", crosscast_for_each(keep(call), &error));
}

static void a_reduction_gives_an_array_on_the_same_device(void) {
  crosscast_expression* x = VALUES(XC_INT8, 100, -3, 100);
  crosscast_array* result;
  OK(crosscast_reduce(APPLY("add", whole(0), x), "sum", NULL, &result, &error));
  HOLDS(keep(result), 197);
  CHECK(array_info(result).rank == 0 && array_info(result).dtype == XC_INT64);
  CHECK(is_on(result, "toy_fixed:0"));
  OK(crosscast_reduce(x, "min", NULL, &result, &error));
  HOLDS(evaluated(APPLY("subtract", x, of(keep(result)))), 103, 0, 103);
  OK(crosscast_reduce(x, "max", NULL, &result, &error));
  HOLDS(keep(result), 100);

  FAILS(CROSSCAST_INVALID_ARGUMENT, "pass sum, prod, min, max",
        crosscast_reduce(x, "total", NULL, &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "has no array",
        crosscast_reduce(whole(1), "sum", NULL, &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "only for crosscast_reduce_with",
        crosscast_reduce(x, "sum", OPTIONS(reduce, .initial = whole(1)), &result, &error));
}

static void reductions_and_scans_take_a_function(void) {
  crosscast_function* times = function_of("int times(int a, int b) { return a * b; }");
  crosscast_expression* x = VALUES(XC_INT32, 2, 3, 4, 5);
  crosscast_array* result;
  OK(crosscast_reduce_with(x, times, NULL, &result, &error));
  HOLDS(keep(result), 120);
  CHECK(is_on(result, "toy_fixed:0"));
  OK(crosscast_reduce_with(x, times, OPTIONS(reduce, .initial = whole(-1)), &result, &error));
  HOLDS(keep(result), -120);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "options.initial is not a literal",
        crosscast_reduce_with(x, times, OPTIONS(reduce, .initial = x), &result, &error));

  OK(crosscast_scan(x, NULL, &result, &error));
  HOLDS(keep(result), 2, 5, 9, 14);
  OK(crosscast_scan(x, OPTIONS(scan, .combine = times), &result, &error));
  HOLDS(keep(result), 2, 6, 24, 120);
  OK(crosscast_scan(x, OPTIONS(scan, .combine = times, .initial = whole(10)), &result, &error));
  HOLDS(keep(result), 10, 20, 60, 240);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "options.combine is a crosscast_expression",
        crosscast_scan(x, OPTIONS(scan, .combine = (crosscast_function*)x), &result, &error));
}

static void a_reduction_of_short_vectors_gives_one(void) {
  xc_dtype pair;
  crosscast_array* result;
  OK(crosscast_dtype_find(runtime, "int32x2", &pair, &error));
  OK(crosscast_array_reinterpret(ARRAY(toy, XC_INT32, 1, 2, 30, 40), pair, &result, &error));
  OK(crosscast_reduce_with(of(keep(result)),
                           function_of("int2 plus(int2 a, int2 b) { return a + b; }"), NULL,
                           &result, &error));
  CHECK(array_info(keep(result)).rank == 0 && is_on(result, "toy_fixed:0"));
  int32_t lanes[2];
  OK(crosscast_array_read(result, pair, sizeof lanes, lanes, NULL, &error));
  CHECK(lanes[0] == 31 && lanes[1] == 42);
}

static void sorts_take_values_and_a_comparator(void) {
  crosscast_function* above = function_of("bool above(int a, int b) { return a > b; }");
  crosscast_expression* keys = VALUES(XC_INT32, 5, -1, 5, 0);
  crosscast_expression* positions;
  crosscast_array* sorted;
  crosscast_array* order;
  OK(crosscast_sort(keys, NULL, &sorted, &error));
  HOLDS(keep(sorted), -1, 0, 5, 5);
  OK(crosscast_sort(keys, OPTIONS(sort, .less = above), &sorted, &error));
  HOLDS(keep(sorted), 5, 5, 0, -1);
  OK(crosscast_expression_element_index(&positions, &error));
  OK(crosscast_sort_by_key(keys, keep(positions), OPTIONS(sort, .less = above), &sorted, &order,
                           &error));
  HOLDS(keep(sorted), 5, 5, 0, -1);
  HOLDS(keep(order), 0, 2, 3, 1);

  OK(crosscast_sort_by_key(keys, positions, OPTIONS(sort, .flags = CROSSCAST_SORT_DESCENDING),
                           &sorted, &order, &error));
  HOLDS(keep(sorted), 5, 5, 0, -1);
  HOLDS(keep(order), 0, 2, 3, 1);
  OK(crosscast_sort(keys, OPTIONS(sort, .flags = CROSSCAST_SORT_DESCENDING), &sorted, &error));
  HOLDS(keep(sorted), 5, 5, 0, -1);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "beside a comparator",
        crosscast_sort(keys, OPTIONS(sort, .less = above, .flags = CROSSCAST_SORT_DESCENDING),
                       &sorted, &error));
}

const test_case expression_cases[] = {operators_and_built_ins_go_by_name,
                                      only_a_scalar_keeps_its_dtype,
                                      an_assignment_fills_several_arrays,
                                      casts_follow_their_modes,
                                      a_user_function_has_dependencies_and_a_preamble,
                                      a_reduction_gives_an_array_on_the_same_device,
                                      reductions_and_scans_take_a_function,
                                      a_reduction_of_short_vectors_gives_one,
                                      sorts_take_values_and_a_comparator,
                                      NULL};
