#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { most_handles = 256, most_values = 16 };

crosscast_error* error;
crosscast_runtime* runtime;
crosscast_device* cpu;
crosscast_device* toy;

static void* kept[most_handles];
static int kept_count;
static int checks;

void check(int condition, const char* text, const char* file, int line) {
  ++checks;
  if (condition) return;
  fprintf(stderr, "%s:%d: FAILED: %s\n", file, line, text);
  exit(EXIT_FAILURE);
}

crosscast_error_info check_status(crosscast_status status, crosscast_status expected,
                                  const char* part, const char* file, int line) {
  crosscast_error_info info = {.struct_size = sizeof info, .message = "(it succeeded)"};
  if (error != NULL) crosscast_error_get_info(keep(error), &info, NULL);
  check(status == expected && info.status == status && strstr(info.message, part) != NULL,
        info.message, file, line);
  return info;
}

void* keep(void* handle) {
  CHECK(handle != NULL && kept_count < most_handles);
  return kept[kept_count++] = handle;
}

crosscast_array* make_array(crosscast_device* device, xc_dtype dtype, int32_t count,
                            const double* values) {
  crosscast_array* array;
  OK(crosscast_array_create(device, dtype, DIMS(count), NULL, &array, &error));
  OK(crosscast_array_write(array, XC_FLOAT64, count * (int64_t)sizeof *values, values, NULL,
                           &error));
  return keep(array);
}

crosscast_array* reshaped(crosscast_array* array, int32_t rank, const int64_t* shape) {
  crosscast_array* view;
  OK(crosscast_array_reshape(array, rank, shape, &view, &error));
  return keep(view);
}

int holds(crosscast_array* array, int32_t count, const double* values) {
  double found[most_values];
  CHECK(count <= most_values);
  OK(crosscast_array_read(array, XC_FLOAT64, count * (int64_t)sizeof *found, found, NULL, &error));
  for (int32_t k = 0; k < count; ++k) {
    if (found[k] != values[k]) return 0;
  }
  return 1;
}

crosscast_array_info array_info(crosscast_array* array) {
  crosscast_array_info info = {.struct_size = sizeof info};
  OK(crosscast_array_get_info(array, &info, &error));
  return info;
}

int is_on(crosscast_array* array, const char* device_name) {
  crosscast_device* device;
  crosscast_device_info info = {.struct_size = sizeof info};
  OK(crosscast_array_get_device(array, &device, &error));
  OK(crosscast_device_get_info(keep(device), &info, &error));
  return is_text(info.name, device_name);
}

int is_text(const char* text, const char* expected) { return strcmp(text, expected) == 0; }

void count_call(void* counter) { ++*(int*)counter; }

/* Handles go in the order in which they came, so the runtime goes before what needs it. */
static void run(test_case body) {
  const char* config =
      "{\"plugin_paths\": [\".\"], \"default_device\": \"toy_fixed\", \"backends\": ["
      "{\"name\": \"toy_fixed\"}, {\"name\": \"acme\", \"path\": \"" KERNEL_PLUGIN "\"}]}";
  OK(crosscast_runtime_create(
      OPTIONS(runtime, .config_json = config, .base_directory = EXAMPLE_PLUGINS), &runtime,
      &error));
  OK(crosscast_device_find(keep(runtime), "cpu", &cpu, &error));
  OK(crosscast_device_find(runtime, NULL, &toy, &error));
  keep(cpu);
  keep(toy);
  body();
  for (int k = 0; k < kept_count; ++k) CHECK(crosscast_release(kept[k]) == CROSSCAST_OK);
  kept_count = 0;
}

int main(void) {
  const test_case* const files[] = {runtime_cases,   array_cases,  expression_cases,
                                    algorithm_cases, kernel_cases, quantize_cases,
                                    files_cases};
  int cases = 0;
  for (size_t file = 0; file < sizeof files / sizeof *files; ++file) {
    for (const test_case* body = files[file]; *body != NULL; ++body, ++cases) run(*body);
  }
  printf("All passed (%d checks in %d cases)\n", checks, cases);
  return EXIT_SUCCESS;
}
