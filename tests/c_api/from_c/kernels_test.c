/* Named kernels, with the one of ../kernel_plugin.c. */
#include "check.h"

static void a_kernel_is_found_by_its_name(void) {
  crosscast_kernel* kernel;
  OK(crosscast_kernel_find_on(cpu, "acme.scale", &kernel, &error));
  keep(kernel);
  FAILS(CROSSCAST_UNAVAILABLE, "toy_fixed:0",
        crosscast_kernel_find_on(toy, "acme.scale", &kernel, &error));
  FAILS(CROSSCAST_UNAVAILABLE, "did you mean \"acme.scale\"",
        crosscast_kernel_find(runtime, "acme.scael", &kernel, &error));
}

static void a_call_takes_arrays_from_anywhere_and_says_where_it_ran(void) {
  crosscast_array* x = ARRAY(toy, XC_INT32, 1, 2);
  crosscast_array* y = ARRAY(toy, XC_INT32, 0, 0);
  crosscast_kernel* kernel;
  crosscast_expression* factor;
  crosscast_device* chosen;
  crosscast_device_info info = {.struct_size = sizeof info};
  OK(crosscast_kernel_find(runtime, "acme.scale", &kernel, &error));
  OK(crosscast_expression_int(-3, &factor, &error));
  OK(crosscast_kernel_call(keep(kernel), 1, &x, 1, &y, 1, &factor, &chosen, &error));
  HOLDS(x, 1, 2);
  HOLDS(y, -3, -6);
  OK(crosscast_device_get_info(keep(chosen), &info, &error));
  CHECK(is_text(info.name, "cpu"));
  keep(factor);
}

static void a_call_that_cannot_run_says_why(void) {
  crosscast_array* x = ARRAY(cpu, XC_INT32, 1, 2);
  crosscast_kernel* kernel;
  crosscast_expression* factor;
  OK(crosscast_kernel_find(runtime, "acme.scale", &kernel, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "(x: int32[n], factor: int32) -> (y: int32[n])",
        crosscast_kernel_call(keep(kernel), 1, &x, 1, &x, 0, NULL, NULL, &error));

  OK(crosscast_expression_int(0, &factor, &error));
  FAILS(CROSSCAST_NO_ROUTE, "declined",
        crosscast_kernel_call(kernel, 1, &x, 1, &x, 1, &factor, NULL, &error));
  keep(factor);
  OK(crosscast_expression_array(x, &factor, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "scalars[0] is not a literal",
        crosscast_kernel_call(kernel, 1, &x, 1, &x, 1, &factor, NULL, &error));
  keep(factor);
}

const test_case kernel_cases[] = {a_kernel_is_found_by_its_name,
                                  a_call_takes_arrays_from_anywhere_and_says_where_it_ran,
                                  a_call_that_cannot_run_says_why, NULL};
