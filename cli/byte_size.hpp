#pragma once

#include <cstdint>
#include <string>

namespace crosscast::cli {

/// For people: "80 B", "522.7 MiB".
std::string byte_size(std::int64_t bytes);

}  // namespace crosscast::cli
