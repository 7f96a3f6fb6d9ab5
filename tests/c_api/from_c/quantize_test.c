/* Chosen roundings, and complex, packed and quantised arrays. */
#include "check.h"

static void a_copy_and_a_cast_take_a_rounding(void) {
  crosscast_array* x = ARRAY(toy, XC_FLOAT32, -1.5, 0.5, 2.75);
  crosscast_array* y;
  crosscast_expression* value;
  OK(crosscast_array_to(x, NULL, XC_INT4, OPTIONS(copy, .rounding = XC_ROUNDING_NEAREST), &y,
                        &error));
  HOLDS(keep(y), -2, 0, 3);
  OK(crosscast_expression_array(x, &value, &error));
  OK(crosscast_assign(1, &value, &y, OPTIONS(cast, .rounding = XC_ROUNDING_UP), &error));
  HOLDS(y, -1, 1, 3);
  FAILS(CROSSCAST_INVALID_ARGUMENT, "options.rounding",
        crosscast_copy(x, y, OPTIONS(copy, .rounding = 6), &error));
  keep(value);
}

static void a_complex_array_has_two_parts(void) {
  crosscast_array* z;
  crosscast_array* part;
  OK(crosscast_array_reinterpret(ARRAY(cpu, XC_FLOAT32, 1, 0, 3, -4), XC_COMPLEX64, &z, &error));
  OK(crosscast_array_imag(keep(z), &part, &error));
  HOLDS(keep(part), 0, -4);
  OK(crosscast_array_real(z, &part, &error));
  HOLDS(keep(part), 1, 3);
  CHECK(FAILS(CROSSCAST_DOES_NOT_FIT, "3-4j",
              crosscast_array_to(z, NULL, XC_INT8, NULL, &part, &error))
            .imaginary_part == -4);
}

static void packing_puts_the_first_element_lowest(void) {
  crosscast_array* bytes;
  crosscast_array* values;
  OK(crosscast_pack(ARRAY(toy, XC_INT4, 1, -1, 2), &bytes, &error));
  HOLDS(keep(bytes), 0xF1, 0x02);
  OK(crosscast_unpack(bytes, XC_INT4, DIMS(3), &values, &error));
  HOLDS(keep(values), 1, -1, 2);
}

static void a_quantised_array_is_taken_apart_and_put_together(void) {
  crosscast_array* x = ARRAY(toy, XC_FLOAT32, 15, -4, 0, 0);
  crosscast_array* codes;
  crosscast_array* scales;
  crosscast_quantized* quantized;
  crosscast_quantized_info info = {.struct_size = sizeof info};
  FAILS(CROSSCAST_INVALID_ARGUMENT, "multiple of 128",
        crosscast_quantize(x, "int4", NULL, &quantized, &error));
  OK(crosscast_quantize(x, "int4", OPTIONS(quantize, .group_size = 2), &quantized, &error));
  OK(crosscast_quantized_get_parts(keep(quantized), &codes, &scales, &error));
  HOLDS(keep(codes), 7, -2, 0, 0);
  HOLDS(keep(scales), 2, 1);

  OK(crosscast_quantized_create("int4", codes, scales, 1, &quantized, &error));
  OK(crosscast_quantized_get_info(keep(quantized), &info, &error));
  CHECK(is_text(info.scheme, "int4") && info.rank == 1 && info.shape[0] == 4 &&
        info.block_shape[0] == 2);
  OK(crosscast_dequantize(quantized, x, NULL, &error));
  HOLDS(x, 14, -4, 0, 0);
}

const test_case quantize_cases[] = {
    a_copy_and_a_cast_take_a_rounding, a_complex_array_has_two_parts,
    packing_puts_the_first_element_lowest, a_quantised_array_is_taken_apart_and_put_together, NULL};
