/* A program written against the C API of release 0.2.0. It exits with the number of its checks that
 * fail.
 *
 * usage: program QUANTISED_FOLDER */
#include <crosscast/c_api.h>
#include <crosscast/formats/c_api.h>
#include <stdio.h>
#include <stdlib.h>

static int failures;
static crosscast_error* error;

static void check(int holds, const char* subject) {
  if (!holds) fprintf(stderr, "No longer so: %s\n", subject);
  failures += holds ? 0 : 1;
}

static void must(crosscast_status status) {
  crosscast_error_info info = {.struct_size = sizeof info};
  if (status == CROSSCAST_OK) return;
  crosscast_error_get_info(error, &info, NULL);
  fprintf(stderr, "No longer works: %s\n", info.message);
  exit(EXIT_FAILURE);
}

static void compute(crosscast_device* device) {
  const int64_t shape[] = {2, 2};
  const int64_t axis = 0;
  const float values[] = {1, 4, 9, 90000};
  crosscast_array* matrix;
  crosscast_array* sums;
  crosscast_expression* x;
  crosscast_expression* roots;
  int32_t totals[2];
  uint8_t bytes[2];
  crosscast_error_info info = {.struct_size = sizeof info};

  must(crosscast_array_create(device, XC_FLOAT32, 2, shape, NULL, &matrix, &error));
  must(crosscast_array_write(matrix, XC_FLOAT32, sizeof values, values, NULL, &error));
  must(crosscast_expression_array(matrix, &x, &error));
  must(crosscast_expression_apply("sqrt", 1, &x, 0, &roots, &error));
  must(crosscast_reduce_along(roots, "sum", 1, &axis, NULL, &sums, &error));
  must(crosscast_array_read(sums, XC_INT32, sizeof totals, totals, NULL, &error));
  check(totals[0] == 4 && totals[1] == 302, "expressions and reductions");

  check(crosscast_array_read(sums, XC_UINT8, sizeof bytes, bytes, NULL, &error) ==
            CROSSCAST_DOES_NOT_FIT,
        "a misfit fails");
  crosscast_error_get_info(error, &info, NULL);
  check(info.rank == 1 && info.index[0] == 1 && info.value == 302, "errors");
  crosscast_release(error);
  crosscast_release(matrix);
  crosscast_release(sums);
  crosscast_release(x);
  crosscast_release(roots);
}

static void use_files(crosscast_device* device, const char* folder) {
  const crosscast_load_options decoded = {.struct_size = sizeof decoded, .dtype = XC_FLOAT32};
  const char* name = "layers.0.up_proj.weight";
  crosscast_checkpoint* model;
  crosscast_array* weights;
  crosscast_quantized* quantized;
  float values[2 * 32];

  must(crosscast_load(device, folder, &decoded, &model, &error));
  must(crosscast_checkpoint_read(model, name, &weights, &error));
  must(crosscast_array_read(weights, XC_FLOAT32, sizeof values, values, NULL, &error));
  check(values[0] == -1.24051344F, "a quantised folder");

  must(crosscast_quantize(weights, "mxfp4", NULL, &quantized, &error));
  must(crosscast_dequantize(quantized, weights, NULL, &error));
  must(crosscast_array_read(weights, XC_FLOAT32, sizeof values, values, NULL, &error));
  check(values[0] == -1.0F, "quantising");
  must(crosscast_save("frozen-from-c.npz", 1, &name, &weights, NULL, &error));
  crosscast_release(model);
  crosscast_release(weights);
  crosscast_release(quantized);
}

int main(int count, char** arguments) {
  crosscast_runtime* runtime;
  crosscast_device* device;
  if (count != 2) return EXIT_FAILURE;
  must(crosscast_runtime_create(NULL, &runtime, &error));
  must(crosscast_device_find(runtime, "cpu", &device, &error));
  compute(device);
  use_files(device, arguments[1]);
  crosscast_release(device);
  crosscast_release(runtime);
  return failures;
}
