// Arrays and copies, as C functions for native.py.
#include <cstdint>
#include <span>

#include "calls.hpp"
#include "crosscast/crosscast.hpp"

namespace xc = crosscast;
using bench::attempt;

namespace {

xc::Dims dims(const std::int64_t* values, std::int64_t rank) { return std::span(values, rank); }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* bench_start(const char* config, xc::Runtime** result) {
  return attempt([&] { *result = new xc::Runtime(xc::Config::parse(config)); });
}

const char* bench_describe(const xc::Runtime* runtime, const char* device, const char** result) {
  return attempt([&] { *result = runtime->device(device).info().description.c_str(); });
}

const char* bench_wrap(const xc::Runtime* runtime, void* first, const char* dtype,
                       std::int64_t rank, const std::int64_t* shape,
                       const std::int64_t* byte_strides, xc::Array** result) {
  return attempt([&] {
    *result = new xc::Array(runtime->wrap_bytes(first, runtime->dtype(dtype), dims(shape, rank),
                                                dims(byte_strides, rank)));
  });
}

const char* bench_empty(const xc::Runtime* runtime, const char* device, const char* dtype,
                        std::int64_t rank, const std::int64_t* shape, xc::Array** result) {
  return attempt([&] {
    *result =
        new xc::Array(xc::empty(runtime->device(device), dims(shape, rank), runtime->dtype(dtype)));
  });
}

const char* bench_transpose(const xc::Array* array, xc::Array** result) {
  return attempt([&] { *result = new xc::Array(array->transpose()); });
}

const char* bench_every(const xc::Array* array, std::int64_t step, xc::Array** result) {
  return attempt([&] { *result = new xc::Array(array->slice(-1, {.step = step})); });
}

const char* bench_copy(const xc::Array* source, const xc::Array* destination) {
  return attempt([&] { xc::copy(*source, *destination); });
}

const char* bench_time_copy(const xc::Array* source, const xc::Array* destination,
                            std::int64_t calls, double* seconds) {
  return attempt(
      [&] { *seconds = bench::seconds_of(calls, [&] { xc::copy(*source, *destination); }); });
}

const char* bench_drop(const xc::Array* array) {
  return attempt([&] { delete array; });
}

}  // extern "C"
#pragma GCC visibility pop
