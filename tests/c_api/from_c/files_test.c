/* Loading and saving. */
#include <stdio.h>

#include "check.h"
#include "crosscast/formats/c_api.h"

static void what_is_saved_loads_onto_a_device(void) {
  const char* path = "c_host_api.safetensors";
  const char* names[] = {"w", "ids"};
  const char* key = "step";
  const char* value = "7";
  crosscast_array* arrays[] = {ARRAY(toy, XC_FLOAT32, 1.5, 70000), ARRAY(cpu, XC_INT32, 4)};
  OK(crosscast_save(
      path, 2, names, arrays,
      OPTIONS(save, .metadata_count = 1, .metadata_keys = &key, .metadata_values = &value),
      &error));

  crosscast_checkpoint* checkpoint;
  crosscast_checkpoint_info info = {.struct_size = sizeof info};
  crosscast_array* array;
  OK(crosscast_load(toy, path, OPTIONS(load, .dtype = XC_FLOAT16, .mode = XC_MODE_SATURATE),
                    &checkpoint, &error));
  OK(crosscast_checkpoint_get_info(keep(checkpoint), &info, &error));
  CHECK(info.count == 2 && is_text(info.names[1], "ids"));
  CHECK(info.metadata_count == 1 && is_text(info.metadata_keys[0], key) &&
        is_text(info.metadata_values[0], value));
  OK(crosscast_checkpoint_read(checkpoint, "w", &array, &error));
  HOLDS(keep(array), 1.5, 65504);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "has no tensor",
        crosscast_checkpoint_read(checkpoint, "x", &array, &error));

  FAILS(CROSSCAST_DOES_NOT_FIT, "70000",
        crosscast_save(path, 2, names, arrays, OPTIONS(save, .dtype = XC_FLOAT16), &error));
  names[1] = "w";
  FAILS(CROSSCAST_INVALID_ARGUMENT, "two arrays named",
        crosscast_save(path, 2, names, arrays, NULL, &error));
  names[1] = "\xff";
  FAILS(CROSSCAST_INVALID_ARGUMENT, "not UTF-8",
        crosscast_save(path, 2, names, arrays, NULL, &error));
  CHECK(remove(path) == 0);
  FAILS(CROSSCAST_FILE_ERROR, "cannot open it",
        crosscast_load(toy, path, NULL, &checkpoint, &error));
}

const test_case files_cases[] = {what_is_saved_loads_onto_a_device, NULL};
