// What a tensor is for. A checkpoint does not say, so this goes by the names that models use.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "files/tensor.hpp"
#include "io/json_file.hpp"

namespace crosscast::formats {

inline constexpr std::string_view weight_suffix = ".weight";

/// Why a tensor is by default not quantised, in the plural: "embeddings". Empty for the weight of a
/// linear layer. `name` is without its component's prefix.
std::string_view reason_to_leave(std::string_view name, const Dims& shape, const Json& config);

/// Whether it is the weight of GPT-2's Conv1D, which loaders do not quantise. `config` may be null.
bool is_conv1d(std::string_view name, const Dims& shape, const Json& config);

/// Whether it belongs to one of the experts that transformers joins into one tensor as it loads
/// them.
bool is_fused_expert(std::string_view name, const Json& config);

/// The same text for the layers that a server fuses into one, such as a block's q, k and v.
std::string fused_name(std::string_view name);

/// What a loader must not take for quantised: the modules that were left, under each name that it
/// may know them by, and the heads that a checkpoint may lack.
std::vector<std::string> ignored_modules(const std::vector<std::string_view>& left,
                                         const std::vector<std::string_view>& quantized,
                                         const Json& config);

}  // namespace crosscast::formats
