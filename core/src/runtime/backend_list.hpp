#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "backend/loader.hpp"
#include "crosscast/config.hpp"

namespace crosscast::detail {

inline constexpr std::array<std::string_view, 3> own_backends{"cpu", "cuda", "opencl"};

/// Throws Error unless a backend can have the name, which is in lower case.
void require_backend_name(std::string_view name);

/// Whether the name is that of a backend which ships with Crosscast, installed here or not.
bool is_own_backend(std::string_view name);

/// The backends that a config asks for, `cpu` among them, with their names and those of their
/// options in lower case. Throws Error for a name that is malformed, repeated or mistyped.
std::vector<BackendConfig> list_backends(const Config& config, const Loader& loader);

}  // namespace crosscast::detail
