/* Expressions and functions for tests in C. Each helper keeps what it makes. */
#ifndef CROSSCAST_TESTS_BUILDING_H
#define CROSSCAST_TESTS_BUILDING_H

#include "check.h"

#define OPERANDS(...) LIST(crosscast_expression*, __VA_ARGS__)
#define VALUES(dtype, ...) of(ARRAY(toy, dtype, __VA_ARGS__))
#define APPLY(name, ...) apply(name, OPERANDS(__VA_ARGS__))

crosscast_expression* of(crosscast_array* array);
crosscast_expression* whole(int64_t value);
crosscast_expression* apply(const char* name, int32_t count,
                            crosscast_expression* const* arguments);
crosscast_array* evaluated(crosscast_expression* value);
crosscast_function* function_of(const char* text);

#endif
