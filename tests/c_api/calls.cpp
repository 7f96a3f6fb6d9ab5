#include "calls.hpp"

#include <array>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

namespace crosscast::testing {
namespace {

namespace dlpack = detail::dlpack;

template <class T, class... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

template <class T>
constexpr bool is_handle =
    is_one_of<T, crosscast_error*, crosscast_runtime*, crosscast_device*, crosscast_array*,
              crosscast_stream*, crosscast_event*, crosscast_expression*, crosscast_function*,
              crosscast_kernel*, crosscast_quantized*, crosscast_checkpoint*>;

template <class T>
T from_word(Word word) {
  T value;
  std::memcpy(static_cast<void*>(&value), &word, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class Managed>
void delete_tensor(Word word) {
  auto* managed = from_word<Managed*>(word);
  managed->deleter(managed);
}

/// As an argument: a struct of zeros with its size, or the place for a result.
struct Blank {
  template <class T>
  operator T*() const {
    static std::remove_const_t<T> blank{};
    if constexpr (requires { blank.struct_size; }) blank.struct_size = sizeof blank;
    return &blank;
  }
};
constexpr Blank blank;

template <class T>
Argument describe(T value) {
  using Target = std::remove_pointer_t<T>;
  Argument argument{std::is_pointer_v<T> ? Role::pointer : Role::number, 0};
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  std::memcpy(&argument.word, static_cast<const void*>(&value), sizeof(T));
  if constexpr (is_handle<T>) {
    argument.role = Role::handle;
  } else if constexpr (std::is_same_v<Target, const char* const>) {
    argument.role = Role::pointer;
  } else if constexpr (std::is_pointer_v<Target> && std::is_const_v<Target>) {
    argument.role = Role::list_of_handles;
  } else if constexpr (std::is_pointer_v<Target>) {
    argument.role = Role::result;
    argument.dispose = [](Word made) { crosscast_release(from_word<void*>(made)); };
    if (std::is_same_v<Target, DLManagedTensor*>) argument.dispose = delete_tensor<dlpack::Legacy>;
    if (std::is_same_v<Target, DLManagedTensorVersioned*>) {
      argument.dispose = delete_tensor<dlpack::Versioned>;
    }
  } else if constexpr (requires { value->struct_size; }) {
    argument.role = std::is_const_v<Target> ? Role::options : Role::info;
    argument.may_be_null = argument.role == Role::options;
    argument.struct_size = sizeof *value;
  }
  return argument;
}

template <class... Parameters, class... Values>
Call make_call(const char* name, crosscast_status (*function)(Parameters...), Values... values) {
  using Types = std::tuple<Parameters...>;
  return [&]<std::size_t... K>(std::index_sequence<K...>) {
    return Call{name,
                {describe<std::tuple_element_t<K, Types>>(values)...},
                [function](const Word* words, crosscast_error** error) {
                  return function(from_word<std::tuple_element_t<K, Types>>(words[K])..., error);
                }};
  }(std::index_sequence_for<Values...>());
}

}  // namespace

Outcome Call::run(crosscast_error** error) const {
  constexpr Word unset = 1;
  constexpr std::size_t most_arguments = 12;
  std::array<Word, most_arguments> words{};
  std::array<Word, most_arguments> results{};
  const auto is_result = [&](std::size_t k) {
    return arguments[k].role == Role::result && arguments[k].word != 0;
  };
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    results.at(k) = unset;
    words[k] = is_result(k) ? reinterpret_cast<Word>(&results[k]) : arguments[k].word;
  }
  Outcome outcome{invoke(words.data(), error), true};
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (!is_result(k)) continue;
    if (results[k] == unset || (results[k] == 0) == (outcome.status == CROSSCAST_OK)) {
      outcome.are_results_sound = false;
    } else if (results[k] != 0) {
      arguments[k].dispose(results[k]);
    }
  }
  return outcome;
}

Call Call::allowing_null(std::size_t position) && {
  arguments.at(position).may_be_null = true;
  return std::move(*this);
}

#define CALL(function, ...) make_call(#function, function, __VA_ARGS__)

std::vector<Call> good_calls(Scene& s) {
  static constexpr std::int64_t first_axis = 0;
  static constexpr std::int64_t stride = sizeof(std::int32_t);
  static crosscast_runtime_options config;
  config = {.struct_size = sizeof config, .config_json = s.config.c_str()};
  static std::array<crosscast_expression*, 2> operands;
  operands = {s.operand, s.literal};
  const std::int64_t* shape = s.shape.data();
  const std::int64_t size = sizeof s.ints;
  auto* tensor = reinterpret_cast<DLManagedTensorVersioned*>(&s.tensor);
  auto* legacy_tensor = reinterpret_cast<DLManagedTensor*>(&s.legacy_tensor);

  return {
      CALL(crosscast_error_get_info, s.failure.get(), blank),
      CALL(crosscast_runtime_create, &config, blank),
      CALL(crosscast_runtime_release_idle_memory, s.runtime),
      CALL(crosscast_device_find, s.runtime, "fake", blank).allowing_null(1),
      CALL(crosscast_device_count, s.runtime, blank),
      CALL(crosscast_device_at, s.runtime, 1, blank),
      CALL(crosscast_device_get_info, s.device, blank),
      CALL(crosscast_dtype_find, s.runtime, "bf16", blank),
      CALL(crosscast_dtype_get_info, XC_FLOAT32, blank),

      CALL(crosscast_array_create, s.device, XC_INT8, 1, shape, blank, blank),
      CALL(crosscast_array_wrap, s.cpu, s.ints.data(), XC_INT32, 1, shape, &stride, blank, blank)
          .allowing_null(5),
      CALL(crosscast_array_get_info, s.there, blank),
      CALL(crosscast_array_get_device, s.there, blank),
      CALL(crosscast_array_get_memory, s.there, blank),
      CALL(crosscast_array_index, s.there, 0, -1, blank),
      CALL(crosscast_array_slice, s.there, 0, 1, 3, 1, blank),
      CALL(crosscast_array_permute, s.there, 1, &first_axis, blank),
      CALL(crosscast_array_reshape, s.there, 1, shape, blank),
      CALL(crosscast_array_broadcast, s.there, 1, shape, blank),
      CALL(crosscast_array_reinterpret, s.there, XC_UINT8, blank),
      CALL(crosscast_array_read_only, s.there, blank),

      CALL(crosscast_copy, s.host, s.there, blank),
      CALL(crosscast_array_to, s.host, s.device, XC_FLOAT16, blank, blank).allowing_null(1),
      CALL(crosscast_array_read, s.there, XC_INT32, size, s.ints.data(), blank),
      CALL(crosscast_array_write, s.there, XC_INT32, size, s.ints.data(), blank),

      CALL(crosscast_stream_create, s.device, blank),
      CALL(crosscast_stream_wrap, s.device, s.queue.get(), blank),
      CALL(crosscast_stream_copy, s.stream, s.host, s.there, blank),
      CALL(crosscast_stream_wait, s.stream),
      CALL(crosscast_stream_record, s.stream, blank),
      CALL(crosscast_stream_order_after, s.stream, s.event),
      CALL(crosscast_event_is_reached, s.event, blank),
      CALL(crosscast_event_wait, s.event),

      CALL(crosscast_array_to_dlpack, s.host, s.stream, blank).allowing_null(1),
      CALL(crosscast_array_to_legacy_dlpack, s.host, s.stream, blank).allowing_null(1),
      CALL(crosscast_array_from_dlpack, s.runtime, tensor, s.stream, blank).allowing_null(2),
      CALL(crosscast_array_from_legacy_dlpack, s.runtime, legacy_tensor, s.stream, blank)
          .allowing_null(2),

      CALL(crosscast_expression_array, s.there, blank),
      CALL(crosscast_expression_int, 7, blank),
      CALL(crosscast_expression_float, 0.5, blank),
      CALL(crosscast_expression_scalar, XC_INT32, s.ints.data(), blank),
      CALL(crosscast_expression_element_index, blank),
      CALL(crosscast_expression_element_index_along, 0, blank),
      CALL(crosscast_expression_arange, s.device, XC_INT8, s.literal, s.literal, s.literal, blank)
          .allowing_null(4),
      CALL(crosscast_expression_linspace, s.device, XC_FLOAT32, 0.0, 1.0, 5, blank, blank),
      CALL(crosscast_expression_random, s.device, XC_FLOAT32, 1, shape, "normal", 7, blank),
      CALL(crosscast_expression_apply, "add", 2, operands.data(), 0, blank),
      CALL(crosscast_expression_cast, s.operand, XC_FLOAT32, blank, blank),
      CALL(crosscast_function_create, "int twice(int x) { return plus(x, x); }", 1, &s.add, blank,
           blank),
      CALL(crosscast_expression_call, s.add, 2, operands.data(), blank),
      CALL(crosscast_expression_get_info, s.operand, blank),

      CALL(crosscast_assign, 1, &s.operand, &s.there, blank),
      CALL(crosscast_evaluate, s.operand, XC_FLOAT32, blank, blank),
      CALL(crosscast_for_each, s.operand),
      CALL(crosscast_reduce, s.operand, "sum", blank, blank),
      CALL(crosscast_reduce_with, s.operand, s.add, blank, blank),
      CALL(crosscast_scan, s.operand, blank, blank),
      CALL(crosscast_sort, s.operand, blank, blank),
      CALL(crosscast_sort_by_key, s.operand, s.operand, blank, blank, blank),
      CALL(crosscast_reduce_along, s.operand, "argmax", 1, &first_axis, blank, blank),
      CALL(crosscast_reduce_along_with, s.operand, s.add, 1, &first_axis, blank, blank),
      CALL(crosscast_scan_along, s.operand, 0, blank, blank),
      CALL(crosscast_reduce_by_key, s.operand, s.operand, blank, blank, blank),
      CALL(crosscast_scan_by_key, s.operand, s.operand, blank, blank),
      CALL(crosscast_sort_along, s.operand, 0, blank, blank),
      CALL(crosscast_argsort, s.operand, 0, blank, blank),

      CALL(crosscast_take, s.operand, 1, &s.literal, 0, blank),
      CALL(crosscast_scatter, s.scratch, 1, &s.literal, 0, s.literal, blank),
      CALL(crosscast_take_where, s.operand, s.mask, blank),
      CALL(crosscast_scatter_where, s.scratch, s.mask, s.literal),
      CALL(crosscast_concatenate, 1, &s.operand, 0, blank),
      CALL(crosscast_stack, 1, &s.operand, 0, blank),
      CALL(crosscast_histogram, s.operand, blank, blank, blank),
      CALL(crosscast_bincount, s.operand, blank, blank),

      CALL(crosscast_array_real, s.pairs, blank),
      CALL(crosscast_array_imag, s.pairs, blank),
      CALL(crosscast_pack, s.nibbles, blank),
      CALL(crosscast_unpack, s.packed, XC_INT4, 1, s.shape.data(), blank),
      CALL(crosscast_quantize, s.floats, "int8", blank, blank),
      CALL(crosscast_quantized_create, "int4", s.nibbles, s.floats, 1.0F, blank),
      CALL(crosscast_quantized_get_info, s.quantized, blank),
      CALL(crosscast_quantized_get_parts, s.quantized, blank, blank),
      CALL(crosscast_dequantize, s.quantized, s.floats, blank),
      CALL(crosscast_load, s.device, s.saved.c_str(), blank, blank),
      CALL(crosscast_checkpoint_get_info, s.checkpoint, blank),
      CALL(crosscast_checkpoint_read, s.checkpoint, "w", blank),
      CALL(crosscast_save, s.unsaved.c_str(), 1, &s.tensor_name, &s.host, blank),

      CALL(crosscast_kernel_find, s.runtime, "acme.scale", blank),
      CALL(crosscast_kernel_find_on, s.cpu, "acme.scale", blank),
      CALL(crosscast_kernel_call, s.kernel, 1, &s.there, 1, &s.scratch, 1, &s.literal, blank)
          .allowing_null(7),
  };
}

}  // namespace crosscast::testing
