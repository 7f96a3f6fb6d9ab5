/* Runtimes, devices and dtypes. */
#define _POSIX_C_SOURCE 200809L /* NOLINT: for mkstemp and setenv. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

static void the_version_is_three_numbers(void) {
  const char* version = crosscast_version();
  CHECK(strspn(version, "0123456789.") == strlen(version));
  CHECK(strchr(version, '.') != strrchr(version, '.'));
}

static void a_config_comes_from_a_file_or_the_environment(void) {
  const char json[] = "{\"default_device\": \"named_in_the_file\"}";
  char path[] = "/tmp/crosscast-test-XXXXXX";
  const int file = mkstemp(path);
  CHECK(write(file, json, sizeof json - 1) == sizeof json - 1 && close(file) == 0);

  crosscast_runtime* named;
  crosscast_runtime* implied;
  OK(crosscast_runtime_create(OPTIONS(runtime, .config_file = path), &named, &error));
  setenv("CROSSCAST_CONFIG", path, 1);
  OK(crosscast_runtime_create(NULL, &implied, &error));
  unsetenv("CROSSCAST_CONFIG");
  remove(path);

  crosscast_device* device;
  FAILS(CROSSCAST_UNAVAILABLE, "named_in_the_file",
        crosscast_device_find(keep(named), NULL, &device, &error));
  FAILS(CROSSCAST_UNAVAILABLE, "named_in_the_file",
        crosscast_device_find(keep(implied), NULL, &device, &error));
  FAILS(CROSSCAST_CONFIG_ERROR, "cannot read it",
        crosscast_runtime_create(OPTIONS(runtime, .config_file = path), &named, &error));
}

static void a_bad_config_is_refused(void) {
  crosscast_runtime* made;
  FAILS(CROSSCAST_CONFIG_ERROR, "not valid JSON",
        crosscast_runtime_create(OPTIONS(runtime, .config_json = "{"), &made, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "give one",
        crosscast_runtime_create(OPTIONS(runtime, .config_json = "{}", .config_file = "a"), &made,
                                 &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "only for config_json",
        crosscast_runtime_create(OPTIONS(runtime, .base_directory = "/"), &made, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "there is no log",
        crosscast_runtime_create(OPTIONS(runtime, .release = count_call), &made, &error));
}

struct Log {
  int releases; /* It is first, for count_call. */
  int toys_found;
};

static void write_log(void* context, xc_log_level level, const char* message) {
  struct Log* log = context;
  if (level == XC_LOG_INFO && is_text(message, "toy: found one toy")) ++log->toys_found;
}

static void a_log_lasts_as_long_as_anything_of_its_runtime(void) {
  const char* config =
      "{\"plugin_paths\": [\"" EXAMPLE_PLUGINS "\"], \"backends\": [{\"name\": \"toy\"}]}";
  struct Log log = {0};
  crosscast_runtime* watched;
  crosscast_device* device;
  OK(crosscast_runtime_create(OPTIONS(runtime, .config_json = config, .log = write_log,
                                      .release = count_call, .context = &log),
                              &watched, &error));
  OK(crosscast_device_find(watched, "toy", &device, &error));
  CHECK(log.toys_found == 1);
  crosscast_release(watched);
  CHECK(log.releases == 0);
  crosscast_release(device);
  CHECK(log.releases == 1);
}

static void devices_are_listed_and_described(void) {
  int32_t count;
  OK(crosscast_device_count(runtime, &count, &error));
  CHECK(count == 2);

  crosscast_device* device;
  int toys = 0;
  for (int32_t number = 0; number < count; ++number) {
    crosscast_device_info info = {.struct_size = sizeof info};
    OK(crosscast_device_at(runtime, number, &device, &error));
    OK(crosscast_device_get_info(keep(device), &info, &error));
    if (is_text(info.name, "cpu")) continue;
    ++toys;
    CHECK(is_text(info.name, "toy_fixed:0") && is_text(info.backend, "toy_fixed"));
    CHECK(is_text(info.description, "A toy") && is_text(info.features, ""));
    CHECK(info.memory == 1 << 30 && info.max_allocation == 0 && info.flags == 0);
  }
  CHECK(toys == 1);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "is 2", crosscast_device_at(runtime, 2, &device, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "is -1", crosscast_device_at(runtime, -1, &device, &error));
}

static crosscast_dtype_info dtype_named(const char* name) {
  xc_dtype dtype;
  crosscast_dtype_info info = {.struct_size = sizeof info};
  OK(crosscast_dtype_find(runtime, name, &dtype, &error));
  OK(crosscast_dtype_get_info(dtype, &info, &error));
  return info;
}

static void dtypes_are_found_by_name(void) {
  crosscast_dtype_info info = dtype_named("BF16");
  CHECK(is_text(info.name, "bfloat16") && info.kind == XC_KIND_FLOAT);
  CHECK(info.size == 2 && info.bits == 16 && info.lanes == 1 && info.carrier == XC_BFLOAT16);
  info = dtype_named("int32x3");
  CHECK(info.size == 12 && info.alignment == 4 && info.lanes == 3 && info.carrier == XC_INT32);
  info = dtype_named("toy.fixed");
  CHECK(is_text(info.name, "toy.fixed") && info.carrier == XC_FLOAT64);

  xc_dtype dtype;
  FAILS(CROSSCAST_INVALID_ARGUMENT, "did you mean \"float32\"",
        crosscast_dtype_find(runtime, "flaot32", &dtype, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "dtype is 0", crosscast_dtype_get_info(0, &info, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "no dtype's number",
        crosscast_dtype_get_info(UINT32_MAX, &info, &error));
}

const test_case runtime_cases[] = {the_version_is_three_numbers,
                                   a_config_comes_from_a_file_or_the_environment,
                                   a_bad_config_is_refused,
                                   a_log_lasts_as_long_as_anything_of_its_runtime,
                                   devices_are_listed_and_described,
                                   dtypes_are_found_by_name,
                                   NULL};
