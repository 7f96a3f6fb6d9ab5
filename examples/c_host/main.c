/* A C99 application that keeps its sensor readings as float16, on whichever device its config
 * picks, and computes with them there.
 *
 * build: cc -std=c99 main.c $(pkg-config --cflags --libs crosscast) -o c_host
 * usage: c_host [CONFIG] */
#include <crosscast/c_api.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { sensor_count = 3, turn_count = 4 };

static crosscast_error_info describe(crosscast_error* error) {
  crosscast_error_info info = {.struct_size = sizeof info};
  crosscast_error_get_info(error, &info, NULL);
  return info;
}

/* Ends the program if a call has failed. */
static void check(crosscast_status status, crosscast_error** error) {
  if (status == CROSSCAST_OK) return;
  fprintf(stderr, "%s\n", describe(*error).message);
  crosscast_release(*error);
  exit(EXIT_FAILURE);
}

static crosscast_device* open_device(const char* config_file) {
  const crosscast_runtime_options options = {.struct_size = sizeof options,
                                             .config_file = config_file};
  crosscast_error* error;
  crosscast_runtime* runtime;
  crosscast_device* device;
  check(crosscast_runtime_create(&options, &runtime, &error), &error);
  check(crosscast_device_find(runtime, NULL, &device, &error), &error);
  crosscast_release(runtime); /* The device keeps it alive. */

  crosscast_device_info info = {.struct_size = sizeof info};
  check(crosscast_device_get_info(device, &info, &error), &error);
  printf("Running on %s (%s)\n", info.name, info.description);
  return device;
}

/* Converts as it transfers. A reading that is too large is reported, and then clamped. */
static crosscast_array* store(const double readings[sensor_count][turn_count],
                              crosscast_device* device) {
  const int64_t shape[] = {sensor_count, turn_count};
  const int64_t size = sizeof(double[sensor_count][turn_count]);
  crosscast_error* error;
  crosscast_array* stored;
  check(crosscast_array_create(device, XC_FLOAT16, 2, shape, NULL, &stored, &error), &error);

  crosscast_status status = crosscast_array_write(stored, XC_FLOAT64, size, readings, NULL, &error);
  if (status == CROSSCAST_DOES_NOT_FIT) {
    const crosscast_error_info misfit = describe(error);
    printf("Reading %" PRId64 " of sensor %" PRId64 ", %g, is beyond float16\n", misfit.index[1],
           misfit.index[0], misfit.value);
    crosscast_release(error);

    const crosscast_copy_options clamp = {.struct_size = sizeof clamp, .mode = XC_MODE_SATURATE};
    status = crosscast_array_write(stored, XC_FLOAT64, size, readings, &clamp, &error);
  }
  check(status, &error);
  return stored;
}

/* sum(readings > limit), in one pass on the readings' device. */
static int64_t count_above(crosscast_array* readings, double limit) {
  crosscast_error* error;
  crosscast_expression* operands[2];
  crosscast_expression* is_above;
  crosscast_array* total;
  int64_t count;
  check(crosscast_expression_array(readings, &operands[0], &error), &error);
  check(crosscast_expression_float(limit, &operands[1], &error), &error);
  check(crosscast_expression_apply("greater", 2, operands, 0, &is_above, &error), &error);
  check(crosscast_reduce(is_above, "sum", NULL, &total, &error), &error);
  check(crosscast_array_read(total, XC_INT64, sizeof count, &count, NULL, &error), &error);

  crosscast_release(operands[0]);
  crosscast_release(operands[1]);
  crosscast_release(is_above);
  crosscast_release(total);
  return count;
}

static void print_sensor(crosscast_array* readings, int sensor) {
  crosscast_error* error;
  crosscast_array* row;
  double values[turn_count];
  check(crosscast_array_index(readings, 0, sensor, &row, &error), &error);
  check(crosscast_array_read(row, XC_FLOAT64, sizeof values, values, NULL, &error), &error);
  crosscast_release(row);

  printf("Sensor %d holds", sensor);
  for (int turn = 0; turn < turn_count; ++turn) printf(" %g", values[turn]);
  printf("\n");
}

int main(int argc, char** argv) {
  const double readings[sensor_count][turn_count] = {
      {1, 2, 3, 4}, {10, 20, 30, 40}, {0.25, 70000, -1.5, 8}};
  crosscast_device* device = open_device(argc > 1 ? argv[1] : NULL);
  crosscast_array* stored = store(readings, device);
  print_sensor(stored, 2);
  printf("%" PRId64 " readings are above 9.5\n", count_above(stored, 9.5));
  crosscast_release(stored);
  crosscast_release(device);
  return EXIT_SUCCESS;
}
