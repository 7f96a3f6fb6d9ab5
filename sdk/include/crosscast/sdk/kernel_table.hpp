/// @file
/// Named kernels for C++: a table that owns its descriptions, and functions that may throw.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "crosscast/abi_kernels.h"
#include "crosscast/sdk/plugin.hpp"

namespace crosscast::sdk {

/// What a plugin gives for XC_EXTENSION_KERNELS. Fill it during initialisation, and keep it for as
/// long as the plugin. It does not copy strings, so give it literals.
class KernelTable {
 public:
  /// Gives XC_OK or XC_DECLINED, or throws. See xc_kernel.
  using Run = std::function<xc_status(const xc_kernel_call&)>;

  KernelTable() = default;  ///< It starts empty, and cannot be copied or moved.
  KernelTable(const KernelTable&) = delete;
  KernelTable& operator=(const KernelTable&) = delete;

  /// An array that the kernel reads. `shape` is as in xc_kernel_parameter.
  static constexpr xc_kernel_parameter input(const char* name, xc_dtype dtype,
                                             const char* shape = nullptr) {
    return {sizeof(xc_kernel_parameter), name, XC_PARAMETER_INPUT, dtype, shape};
  }
  /// An array that the kernel writes.
  static constexpr xc_kernel_parameter output(const char* name, xc_dtype dtype,
                                              const char* shape = nullptr) {
    return {sizeof(xc_kernel_parameter), name, XC_PARAMETER_OUTPUT, dtype, shape};
  }
  /// A single value that the kernel takes.
  static constexpr xc_kernel_parameter scalar(const char* name, xc_dtype dtype) {
    return {sizeof(xc_kernel_parameter), name, XC_PARAMETER_SCALAR, dtype, nullptr};
  }

  void add(const char* name, xc_container container, std::vector<xc_kernel_parameter> parameters,
           Run run) {
    Row& row = rows_.emplace_back();
    row.run = std::move(run);
    row.parameters = std::move(parameters);
    for (const xc_kernel_parameter& parameter : row.parameters) row.list.push_back(&parameter);
    row.kernel = {.struct_size = sizeof(xc_kernel),
                  .name = name,
                  .container = container,
                  .flags = 0,
                  .parameter_count = std::ssize(row.list),
                  .parameters = row.list.data(),
                  .context = &row.run,
                  .run = [](void* context, const xc_kernel_call* call, xc_sink* sink) {
                    return guarded(sink, [&] { return (*static_cast<Run*>(context))(*call); });
                  }};
    add(row.kernel);
  }

  /// One that is described already, and outlives the table.
  void add(const xc_kernel& kernel) {
    list_.push_back(&kernel);
    table_ = {sizeof(xc_kernels), std::ssize(list_), list_.data()};
  }

  /// Turns `count` whole blocks into their values. Several threads may call it at once.
  using Decode = std::function<void(const std::uint8_t* blocks, std::int64_t count, float* values)>;

  /// Adds a block encoding in host memory, which `dequantize` then knows by this name. It is the
  /// kernel (blocks: uint8[count, bytes]) -> (values: float32[count, elements]).
  void add_block_encoding(const char* name, int elements, int bytes, Decode decode) {
    const auto rows_of = [this](int extent) {
      return shapes_.emplace_back("[count, " + std::to_string(extent) + "]").c_str();
    };
    add(name, XC_CONTAINER_HOST,
        {input("blocks", XC_UINT8, rows_of(bytes)),
         output("values", XC_FLOAT32, rows_of(elements))},
        [decode = std::move(decode)](const xc_kernel_call& call) -> xc_status {
          const auto start = [](const xc_kernel_array* array) {
            return static_cast<std::uint8_t*>(array->handle) + array->offset;
          };
          decode(start(call.inputs[0]), call.inputs[0]->extents[0],
                 reinterpret_cast<float*>(start(call.outputs[0])));
          return XC_OK;
        });
  }

  /// What Plugin::extension must give for XC_EXTENSION_KERNELS.
  const xc_kernels* extension() const noexcept { return &table_; }

 private:
  struct Row {
    Run run;
    std::vector<xc_kernel_parameter> parameters;
    std::vector<const xc_kernel_parameter*> list;
    xc_kernel kernel{};
  };

  std::deque<Row> rows_;  // Its elements never move.
  std::deque<std::string> shapes_;
  std::vector<const xc_kernel*> list_;
  xc_kernels table_{sizeof(xc_kernels), 0, nullptr};
};

}  // namespace crosscast::sdk
