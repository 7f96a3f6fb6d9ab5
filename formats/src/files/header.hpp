#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "io/output_file.hpp"

namespace crosscast::formats {

using TextSink = std::function<void(std::string_view piece)>;

/// All that comes before an output's first tensor. It can be 100 MB, so it is never held whole.
struct Header {
  std::int64_t size;
  /// Hands over the bytes in order.
  std::function<void(const TextSink&)> print;
};

void write_header(const Header& header, const OutputFile& file);

}  // namespace crosscast::formats
