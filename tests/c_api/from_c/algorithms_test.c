/* Work along axes and by key, indexing, joining, counting and sequences. */
#include "building.h"

static crosscast_array* result;
static crosscast_array* second;

/* The call puts those values in `result`. */
#define GIVES(call, ...) (OK(call), HOLDS(keep(result), __VA_ARGS__))

/* 3 1 2
 * 5 5 8 */
static crosscast_array* matrix(void) {
  return reshaped(ARRAY(toy, XC_INT32, 3, 1, 2, 5, 5, 8), DIMS(2, 3));
}

static void reductions_go_by_name(void) {
  const struct {
    const char* name;
    double whole, first_row, second_row;
  } rows[] = {{"sum", 24, 6, 18}, {"prod", 1200, 6, 200}, {"min", 1, 1, 5},   {"max", 8, 3, 8},
              {"mean", 4, 2, 6},  {"argmin", 1, 1, 0},    {"argmax", 5, 0, 2}};
  crosscast_expression* x = of(matrix());
  for (size_t k = 0; k < sizeof rows / sizeof *rows; ++k) {
    GIVES(crosscast_reduce(x, rows[k].name, NULL, &result, &error), rows[k].whole);
    GIVES(crosscast_reduce_along(x, rows[k].name, DIMS(-1), NULL, &result, &error),
          rows[k].first_row, rows[k].second_row);
    CHECK(array_info(result).rank == 1 && is_on(result, "toy_fixed:0"));
  }
  GIVES(crosscast_reduce(x, "var", OPTIONS(reduce, .ddof = 2), &result, &error), 8);
  GIVES(crosscast_reduce_along(x, "var", DIMS(1), OPTIONS(reduce, .ddof = 1), &result, &error), 1,
        3);

  FAILS(CROSSCAST_INVALID_ARGUMENT, "options.ddof is only for var",
        crosscast_reduce(x, "mean", OPTIONS(reduce, .ddof = 1), &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "unknown flags 2",
        crosscast_reduce(x, "sum", OPTIONS(reduce, .flags = 2), &result, &error));
  FAILS(CROSSCAST_OUT_OF_BOUNDS, "axis 2",
        crosscast_reduce_along(x, "sum", DIMS(2), NULL, &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "count is -1",
        crosscast_reduce_along(x, "sum", -1, NULL, NULL, &result, &error));
}

static void a_reduction_may_keep_its_axes(void) {
  const crosscast_reduce_options* keeping = OPTIONS(reduce, .flags = CROSSCAST_REDUCE_KEEPDIMS);
  crosscast_function* times = function_of("int times(int a, int b) { return a * b; }");
  crosscast_expression* x = of(matrix());
  GIVES(crosscast_reduce(x, "max", keeping, &result, &error), 8);
  CHECK(array_info(result).rank == 2);
  GIVES(crosscast_reduce_with(x, times, keeping, &result, &error), 1200);
  CHECK(array_info(result).rank == 2);
  GIVES(crosscast_reduce_along(x, "sum", DIMS(0), keeping, &result, &error), 8, 6, 10);
  CHECK(array_info(result).rank == 2 && array_info(result).shape[0] == 1);
  GIVES(crosscast_reduce_along_with(x, times, DIMS(1), keeping, &result, &error), 6, 200);
  CHECK(array_info(result).rank == 2 && array_info(result).shape[1] == 1);
  GIVES(crosscast_reduce_along_with(x, times, DIMS(0), OPTIONS(reduce, .initial = whole(-1)),
                                    &result, &error),
        -15, -5, -16);
}

static void scans_and_sorts_take_an_axis(void) {
  crosscast_function* times = function_of("int times(int a, int b) { return a * b; }");
  crosscast_expression* x = of(matrix());
  GIVES(crosscast_scan_along(x, 0, NULL, &result, &error), 3, 1, 2, 8, 6, 10);
  GIVES(crosscast_scan_along(x, 1, OPTIONS(scan, .fold = "min", .initial = whole(4)), &result,
                             &error),
        4, 3, 1, 4, 4, 4);
  GIVES(crosscast_scan(VALUES(XC_INT32, 2, 1, 3), OPTIONS(scan, .fold = "max"), &result, &error), 2,
        2, 3);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "it takes one axis", crosscast_scan(x, NULL, &result, &error));
  FAILS(
      CROSSCAST_INVALID_ARGUMENT, "beside options.combine",
      crosscast_scan_along(x, 0, OPTIONS(scan, .fold = "min", .combine = times), &result, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "\"mean\"",
        crosscast_scan_along(x, 0, OPTIONS(scan, .fold = "mean"), &result, &error));

  GIVES(crosscast_sort_along(x, 1, NULL, &result, &error), 1, 2, 3, 5, 5, 8);
  GIVES(
      crosscast_argsort(x, -1, OPTIONS(sort, .flags = CROSSCAST_SORT_DESCENDING), &result, &error),
      0, 2, 1, 2, 0, 1);
}

static void runs_of_keys_are_combined_apart(void) {
  crosscast_function* near =
      function_of("bool same_ten(int a, int b) { return a / 10 == b / 10; }");
  crosscast_expression* keys = VALUES(XC_INT32, 7, 7, 8, 12, 7);
  crosscast_expression* values = VALUES(XC_INT32, 1, 2, 3, 4, 5);
  GIVES(crosscast_reduce_by_key(keys, values, NULL, &result, &second, &error), 7, 8, 12, 7);
  HOLDS(keep(second), 3, 3, 4, 5);
  GIVES(crosscast_reduce_by_key(keys, values, OPTIONS(by_key, .fold = "max", .equal = near),
                                &result, &second, &error),
        7, 12, 7);
  HOLDS(keep(second), 3, 4, 5);
  GIVES(crosscast_scan_by_key(keys, values, NULL, &result, &error), 1, 3, 3, 4, 5);

  const crosscast_by_key_options* from_ten = OPTIONS(by_key, .initial = whole(10));
  GIVES(crosscast_scan_by_key(keys, values, from_ten, &result, &error), 10, 11, 10, 10, 10);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "only for crosscast_scan_by_key",
        crosscast_reduce_by_key(keys, values, from_ten, &result, &second, &error));
}

static void indices_read_and_write(void) {
  crosscast_array* array = matrix();
  crosscast_expression* columns = VALUES(XC_INT8, -1, 0, 2);
  GIVES(crosscast_take(of(array), OPERANDS(columns), 1, &result, &error), 2, 3, 2, 8, 5, 8);
  GIVES(crosscast_take(of(array), OPERANDS(whole(1), columns), 0, &result, &error), 8, 5, 8);
  FAILS(CROSSCAST_OUT_OF_BOUNDS, "index 2",
        crosscast_take(of(array), OPERANDS(columns), 0, &result, &error));

  crosscast_expression* values = VALUES(XC_INT32, 10, 20, 30);
  OK(crosscast_scatter(array, OPERANDS(columns), 1, values, OPTIONS(scatter, .fold = "sum"),
                       &error));
  HOLDS(array, 23, 1, 42, 25, 5, 48);
  OK(crosscast_scatter(array, OPERANDS(whole(0), columns), 0, values, NULL, &error));
  HOLDS(array, 20, 1, 30, 25, 5, 48);
}

static void masks_read_and_write(void) {
  crosscast_array* array = matrix();
  crosscast_expression* is_large = APPLY("greater", of(array), whole(2));
  GIVES(crosscast_take_where(of(array), is_large, &result, &error), 3, 5, 5, 8);
  OK(crosscast_scatter_where(array, is_large, VALUES(XC_INT32, -1, -2, -3, -4), &error));
  HOLDS(array, -1, 1, 2, -2, -3, -4);
}

static void parts_are_joined(void) {
  crosscast_expression* low = VALUES(XC_INT8, 1, 2);
  crosscast_expression* high = VALUES(XC_INT32, 300, 400);
  GIVES(crosscast_concatenate(OPERANDS(low, high), 0, &result, &error), 1, 2, 300, 400);
  GIVES(crosscast_stack(OPERANDS(low, high), -1, &result, &error), 1, 300, 2, 400);
}

static void values_are_counted(void) {
  crosscast_expression* x = VALUES(XC_INT32, 0, 1, 1, 5);
  crosscast_expression* weights = VALUES(XC_FLOAT32, 0.5, 1, 2, 4);
  crosscast_array* edges = ARRAY(toy, XC_FLOAT32, 1, 2, 9);
  GIVES(crosscast_histogram(x, NULL, &result, &second, &error), 1, 0, 2, 0, 0, 0, 0, 0, 0, 1);
  CHECK(array_info(keep(second)).element_count == 11);
  GIVES(crosscast_histogram(x, OPTIONS(histogram, .bins = 2, .high = 2), &result, &second, &error),
        1, 2);
  HOLDS(keep(second), 0, 1, 2);
  GIVES(crosscast_histogram(x, OPTIONS(histogram, .edges = edges, .weights = weights), &result,
                            &second, &error),
        3, 4);
  HOLDS(keep(second), 1, 2, 9);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "beside bins",
        crosscast_histogram(x, OPTIONS(histogram, .edges = edges, .bins = 2), &result, &second,
                            &error));

  GIVES(crosscast_bincount(x, NULL, &result, &error), 1, 2, 0, 0, 0, 1);
  GIVES(crosscast_bincount(x, OPTIONS(bincount, .weights = weights, .min_length = 7), &result,
                           &error),
        0.5, 3, 0, 0, 0, 4, 0);
}

static void sequences_are_expressions(void) {
  crosscast_expression* x;
  OK(crosscast_expression_arange(toy, 0, whole(2), whole(5), NULL, &x, &error));
  GIVES(crosscast_reduce(keep(x), "prod", NULL, &result, &error), 24);
  CHECK(is_on(result, "toy_fixed:0"));
  OK(crosscast_expression_arange(toy, XC_INT8, whole(5), whole(0), whole(-2), &x, &error));
  HOLDS(evaluated(keep(x)), 5, 3, 1);
  CHECK(array_info(evaluated(x)).dtype == XC_INT8);

  OK(crosscast_expression_linspace(toy, XC_FLOAT32, 0, 3, 3, NULL, &x, &error));
  HOLDS(evaluated(keep(x)), 0, 1.5, 3);
  OK(crosscast_expression_linspace(toy, XC_FLOAT32, 0, 3, 3,
                                   OPTIONS(linspace, .flags = CROSSCAST_LINSPACE_NO_ENDPOINT), &x,
                                   &error));
  HOLDS(evaluated(keep(x)), 0, 1, 2);

  /* Threefry gives 0x99BA4EFE as the high word for the key 0 and the counter 0. */
  OK(crosscast_expression_random(toy, XC_FLOAT32, DIMS(1), "uniform", 0, &x, &error));
  HOLDS(evaluated(keep(x)), 0x0.99BA4Ep0);
  OK(crosscast_expression_random(toy, XC_FLOAT32, DIMS(100), "normal", 1, &x, &error));
  GIVES(crosscast_reduce(APPLY("less", keep(x), whole(0)), "max", NULL, &result, &error), 1);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "no distribution",
        crosscast_expression_random(toy, XC_FLOAT32, DIMS(1), "poisson", 0, &x, &error));
}

const test_case algorithm_cases[] = {reductions_go_by_name,
                                     a_reduction_may_keep_its_axes,
                                     scans_and_sorts_take_an_axis,
                                     runs_of_keys_are_combined_apart,
                                     indices_read_and_write,
                                     masks_read_and_write,
                                     parts_are_joined,
                                     values_are_counted,
                                     sequences_are_expressions,
                                     NULL};
