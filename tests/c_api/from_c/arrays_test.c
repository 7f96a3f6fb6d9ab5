/* Arrays, views, copies and DLPack. */
#include "check.h"

static void an_array_says_what_it_is(void) {
  crosscast_array* array;
  OK(crosscast_array_create(toy, XC_FLOAT16, DIMS(2, 3), NULL, &array, &error));
  crosscast_array_info info = array_info(keep(array));
  CHECK(info.dtype == XC_FLOAT16 && info.rank == 2 && info.element_count == 6);
  CHECK(info.shape[0] == 2 && info.shape[1] == 3 && info.strides[0] == 6 && info.strides[1] == 2);
  CHECK(info.flags == (CROSSCAST_ARRAY_WRITABLE | CROSSCAST_ARRAY_CONTIGUOUS));
  CHECK(is_text(info.container, "toy.memory") && is_on(array, "toy_fixed:0"));

  OK(crosscast_array_create(cpu, XC_BOOL, 0, NULL, NULL, &array, &error));
  info = array_info(keep(array));
  CHECK(info.rank == 0 && info.element_count == 1);
  CHECK(info.flags & CROSSCAST_ARRAY_HOST_ACCESSIBLE);
}

static void an_impossible_array_is_refused(void) {
  const int64_t shape[] = {1};
  crosscast_array* array;
  FAILS(CROSSCAST_INVALID_ARGUMENT, "rank is 65",
        crosscast_array_create(cpu, XC_INT8, 65, shape, NULL, &array, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "rank is -1",
        crosscast_array_create(cpu, XC_INT8, -1, shape, NULL, &array, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "negative",
        crosscast_array_create(cpu, XC_INT8, DIMS(-2), NULL, &array, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "dtype is 99",
        crosscast_array_create(cpu, 99, DIMS(1), NULL, &array, &error));
  FAILS(CROSSCAST_OUT_OF_MEMORY, "the toy is full",
        crosscast_array_create(toy, XC_INT8, DIMS(INT64_C(1) << 40), NULL, &array, &error));
}

static void wrapped_memory_is_released_after_its_last_view(void) {
  int16_t values[] = {1, 2, 3, 4, 5, 6};
  const int64_t column_major[] = {2, 4};
  int releases = 0;
  crosscast_array* array;
  crosscast_array* row;
  OK(crosscast_array_wrap(cpu, values, XC_INT16, DIMS(2, 2), column_major,
                          OPTIONS(wrap, .offset = 4, .release = count_call, .context = &releases),
                          &array, &error));
  HOLDS(array, 3, 5, 4, 6);
  CHECK(!(array_info(array).flags & CROSSCAST_ARRAY_CONTIGUOUS));
  OK(crosscast_array_index(array, 0, 1, &row, &error));
  crosscast_release(array);

  crosscast_memory_info memory = {.struct_size = sizeof memory};
  OK(crosscast_array_get_memory(row, &memory, &error));
  CHECK(memory.address == &values[3] && (char*)memory.memory + memory.offset == memory.address);
  OK(crosscast_copy(ARRAY(cpu, XC_INT8, 9), row, NULL, &error));
  CHECK(values[2] == 3 && values[3] == 9 && values[5] == 9);
  CHECK(releases == 0);
  crosscast_release(row);
  CHECK(releases == 1);
}

static void wrapping_has_its_rules(void) {
  float value = 1;
  int releases = 0;
  crosscast_array* array;
  OK(crosscast_array_wrap(cpu, NULL, XC_FLOAT32, DIMS(0), NULL, NULL, &array, &error));
  OK(crosscast_array_read(keep(array), XC_INT8, 0, NULL, NULL, &error));
  OK(crosscast_array_wrap(cpu, &value, XC_FLOAT32, 0, NULL, NULL,
                          OPTIONS(wrap, .flags = CROSSCAST_WRAP_READ_ONLY), &array, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "read-only",
        crosscast_array_write(keep(array), XC_FLOAT32, sizeof value, &value, NULL, &error));

  FAILS(CROSSCAST_INVALID_ARGUMENT, "unknown flags 2",
        crosscast_array_wrap(cpu, &value, XC_FLOAT32, 0, NULL, NULL, OPTIONS(wrap, .flags = 3),
                             &array, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "only the container host",
        crosscast_array_wrap(cpu, &value, XC_FLOAT32, 0, NULL, NULL,
                             OPTIONS(wrap, .container = "toy.memory"), &array, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "does not offer that",
        crosscast_array_wrap(toy, &value, XC_FLOAT32, 0, NULL, NULL,
                             OPTIONS(wrap, .release = count_call, .context = &releases), &array,
                             &error));
  CHECK(releases == 0);
}

static void views_show_the_same_elements(void) {
  crosscast_array* matrix = reshaped(ARRAY(toy, XC_UINT8, 0, 1, 2, 3, 4, 5), DIMS(-1, 3));
  crosscast_array* view;
  OK(crosscast_array_index(matrix, -1, -2, &view, &error));
  HOLDS(keep(view), 1, 4);
  OK(crosscast_array_broadcast(view, DIMS(2, 2), &view, &error));
  HOLDS(keep(view), 1, 4, 1, 4);
  OK(crosscast_array_slice(matrix, 1, 1, INT64_MAX, 1, &view, &error));
  HOLDS(keep(view), 1, 2, 4, 5);
  OK(crosscast_array_slice(matrix, 1, INT64_MAX, INT64_MIN, -2, &view, &error));
  HOLDS(keep(view), 2, 0, 5, 3);
  OK(crosscast_array_reinterpret(reshaped(matrix, DIMS(6)), XC_UINT16, &view, &error));
  HOLDS(keep(view), 0x100, 0x302, 0x504);
  OK(crosscast_array_read_only(matrix, &view, &error));
  CHECK(array_info(keep(view)).flags == CROSSCAST_ARRAY_CONTIGUOUS);
  OK(crosscast_array_permute(matrix, DIMS(1, 0), &view, &error));
  HOLDS(keep(view), 0, 3, 1, 4, 2, 5);

  FAILS(CROSSCAST_INVALID_ARGUMENT, "no strides describe that",
        crosscast_array_reshape(view, DIMS(6), &view, &error));
  FAILS(CROSSCAST_OUT_OF_BOUNDS, "axis 2", crosscast_array_index(matrix, 2, 0, &view, &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "step of 0",
        crosscast_array_slice(matrix, 0, 0, 1, 0, &view, &error));
}

static void a_misfit_has_its_index_and_its_value(void) {
  const int64_t large = (INT64_C(1) << 60) + 1;
  const int64_t values[] = {1, 2, 3, 4, 5, large, -7, 8};
  crosscast_array* bytes = reshaped(ARRAY(toy, XC_UINT8, 0, 0, 0, 0, 0, 0, 0, 0), DIMS(2, 4));
  const crosscast_error_info info =
      FAILS(CROSSCAST_DOES_NOT_FIT, "element [1, 1]",
            crosscast_array_write(bytes, XC_INT64, sizeof values, values, NULL, &error));
  CHECK(info.rank == 2 && info.index[0] == 1 && info.index[1] == 1);
  CHECK(info.value == (double)large && info.value_bits == (uint64_t)large);
  CHECK(info.source_dtype == XC_INT64 && info.destination_dtype == XC_UINT8);

  const crosscast_error_info other =
      FAILS(CROSSCAST_INVALID_ARGUMENT, "must be that of 8 elements of int64",
            crosscast_array_write(bytes, XC_INT64, sizeof values + 1, values, NULL, &error));
  CHECK(other.rank == 0 && other.index == NULL && other.source_dtype == 0);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "size is 8 bytes",
        crosscast_array_write(bytes, XC_INT64, 8, values, NULL, &error));
}

static void a_copy_follows_its_options(void) {
  crosscast_array* source = ARRAY(cpu, XC_FLOAT64, 1, 2.5, 300);
  crosscast_array* bytes = ARRAY(cpu, XC_UINT8, 7, 7, 7);
  FAILS(
      CROSSCAST_DOES_NOT_FIT, "[2] = 300",
      crosscast_copy(source, bytes, OPTIONS(copy, .flags = CROSSCAST_COPY_ALL_OR_NOTHING), &error));
  HOLDS(bytes, 7, 7, 7);
  FAILS(CROSSCAST_DOES_NOT_FIT, "[1] = 2.5",
        crosscast_copy(source, bytes, OPTIONS(copy, .mode = XC_MODE_EXACT), &error));
  OK(crosscast_copy(source, bytes, OPTIONS(copy, .mode = XC_MODE_SATURATE), &error));
  HOLDS(bytes, 1, 2, 255);
  FAILS(CROSSCAST_NO_ROUTE, "staging is not allowed",
        crosscast_copy(source, ARRAY(toy, XC_INT16, 0, 0, 0),
                       OPTIONS(copy, .flags = CROSSCAST_COPY_NO_STAGING), &error));

  FAILS(CROSSCAST_INVALID_ARGUMENT, "options.mode is 4",
        crosscast_copy(source, bytes, OPTIONS(copy, .mode = XC_MODE_ROUND_TO_ODD), &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "unknown flags 4",
        crosscast_copy(source, bytes, OPTIONS(copy, .flags = 4), &error));
  FAILS(CROSSCAST_INVALID_ARGUMENT, "[2]",
        crosscast_copy(source, ARRAY(cpu, XC_INT8, 0, 0), NULL, &error));
}

static void to_makes_a_new_array(void) {
  xc_dtype fixed;
  crosscast_array* array;
  OK(crosscast_array_to(ARRAY(cpu, XC_FLOAT32, 0.5, 1e6), toy, 0, NULL, &array, &error));
  CHECK(is_on(keep(array), "toy_fixed:0") && array_info(array).dtype == XC_FLOAT32);
  OK(crosscast_dtype_find(runtime, "toy.fixed", &fixed, &error));
  OK(crosscast_array_to(array, NULL, fixed, OPTIONS(copy, .mode = XC_MODE_SATURATE), &array,
                        &error));
  CHECK(is_on(keep(array), "toy_fixed:0") && array_info(array).dtype == fixed);
  HOLDS(array, 0.5, 32768 - 0x1p-16);
}

static void dlpack_shares_memory_until_the_last_user_goes(void) {
  double values[] = {1, 2};
  int releases = 0;
  crosscast_array* arrays[3];
  struct DLManagedTensorVersioned* tensor;
  struct DLManagedTensor* legacy;
  OK(crosscast_array_wrap(cpu, values, XC_FLOAT64, DIMS(2), NULL,
                          OPTIONS(wrap, .release = count_call, .context = &releases), &arrays[0],
                          &error));
  OK(crosscast_array_to_dlpack(arrays[0], NULL, &tensor, &error));
  OK(crosscast_array_from_dlpack(runtime, tensor, NULL, &arrays[1], &error));
  OK(crosscast_array_to_legacy_dlpack(arrays[1], NULL, &legacy, &error));
  OK(crosscast_array_from_legacy_dlpack(runtime, legacy, NULL, &arrays[2], &error));
  values[1] = 5;
  HOLDS(arrays[2], 1, 5);
  for (int k = 0; k < 3; ++k) {
    CHECK(releases == 0);
    crosscast_release(arrays[k]);
  }
  CHECK(releases == 1);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "copy the array to the host first",
        crosscast_array_to_dlpack(ARRAY(toy, XC_INT8, 1), NULL, &tensor, &error));
}

const test_case array_cases[] = {an_array_says_what_it_is,
                                 an_impossible_array_is_refused,
                                 wrapped_memory_is_released_after_its_last_view,
                                 wrapping_has_its_rules,
                                 views_show_the_same_elements,
                                 a_misfit_has_its_index_and_its_value,
                                 a_copy_follows_its_options,
                                 to_makes_a_new_array,
                                 dlpack_shares_memory_until_the_last_user_goes,
                                 NULL};
