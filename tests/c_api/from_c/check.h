/* Checks for tests in C. A failure ends the program. */
#ifndef CROSSCAST_TESTS_CHECK_H
#define CROSSCAST_TESTS_CHECK_H

#include "crosscast/c_api.h"

/* Where each call that is checked puts its error. */
extern crosscast_error* error;
/* With the example plugin toy_fixed and ../kernel_plugin.c, and its two devices. */
extern crosscast_runtime* runtime;
extern crosscast_device* cpu;
extern crosscast_device* toy;

#define CHECK(condition) check((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) FAILS(CROSSCAST_OK, "", call)
/* The call gives that status, and a message that has `part` in it. */
#define FAILS(status, part, call) check_status(call, status, part, __FILE__, __LINE__)

/* For `rank, shape`, or for `count, values`. */
#define LIST(type, ...) \
  (int32_t)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)), (type[]) { __VA_ARGS__ }
#define DIMS(...) LIST(int64_t, __VA_ARGS__)
#define OPTIONS(kind, ...) \
  (&(crosscast_##kind##_options){.struct_size = sizeof(crosscast_##kind##_options), __VA_ARGS__})

#define ARRAY(device, dtype, ...) make_array(device, dtype, LIST(double, __VA_ARGS__))
#define HOLDS(array, ...) CHECK(holds(array, LIST(double, __VA_ARGS__)))

void check(int condition, const char* text, const char* file, int line);
/* Gives the error's info, which lasts until the case ends. */
crosscast_error_info check_status(crosscast_status status, crosscast_status expected,
                                  const char* part, const char* file, int line);

/* Releases a handle when the case ends. */
void* keep(void* handle);

/* These are kept. */
crosscast_array* make_array(crosscast_device* device, xc_dtype dtype, int32_t count,
                            const double* values);
crosscast_array* reshaped(crosscast_array* array, int32_t rank, const int64_t* shape);

int holds(crosscast_array* array, int32_t count, const double* values);
crosscast_array_info array_info(crosscast_array* array);
int is_on(crosscast_array* array, const char* device_name);
int is_text(const char* text, const char* expected);

/* A callback that counts its calls in an int. */
void count_call(void* counter);

/* Each file's cases, which end in NULL. */
typedef void (*test_case)(void);
extern const test_case runtime_cases[];
extern const test_case array_cases[];
extern const test_case expression_cases[];
extern const test_case algorithm_cases[];
extern const test_case kernel_cases[];
extern const test_case files_cases[];
extern const test_case quantize_cases[];

#endif
