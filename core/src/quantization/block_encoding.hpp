// The block encodings that plugins add. Each is a named kernel that decodes whole blocks.
#pragma once

#include <cstdint>
#include <string_view>

#include "crosscast/kernel.hpp"

namespace crosscast::detail {

class BlockEncoding {
 public:
  /// For blocks on a device. Throws Error if no plugin has a kernel of that name, or it is no
  /// decoder.
  BlockEncoding(const Device& device, std::string_view name);

  const std::string& name() const { return decoder_.name(); }
  std::int64_t elements() const { return elements_; }
  std::int64_t bytes() const { return bytes_; }

  /// Requires as many whole blocks as the destination has room for.
  void decode(const Array& blocks, const Array& destination, Mode mode) const;

 private:
  Kernel decoder_;
  std::int64_t elements_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace crosscast::detail
