#include "building.h"

crosscast_expression* of(crosscast_array* array) {
  crosscast_expression* result;
  OK(crosscast_expression_array(array, &result, &error));
  return keep(result);
}

crosscast_expression* whole(int64_t value) {
  crosscast_expression* result;
  OK(crosscast_expression_int(value, &result, &error));
  return keep(result);
}

crosscast_expression* apply(const char* name, int32_t count,
                            crosscast_expression* const* arguments) {
  crosscast_expression* result;
  OK(crosscast_expression_apply(name, count, arguments, 0, &result, &error));
  return keep(result);
}

crosscast_array* evaluated(crosscast_expression* value) {
  crosscast_array* result;
  OK(crosscast_evaluate(value, 0, NULL, &result, &error));
  return keep(result);
}

crosscast_function* function_of(const char* text) {
  crosscast_function* result;
  OK(crosscast_function_create(text, 0, NULL, NULL, &result, &error));
  return keep(result);
}
