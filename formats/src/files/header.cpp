#include "files/header.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace crosscast::formats {

void write_header(const Header& header, const OutputFile& file) {
  std::int64_t offset = 0;
  const auto write = [&](std::string_view text) {
    file.write(offset, std::as_bytes(std::span(text)));
    offset += std::ssize(text);
  };

  constexpr std::size_t batch_size = 1 << 16;
  std::string batch;
  header.print([&](std::string_view piece) {
    if (batch.size() + piece.size() <= batch_size) {
      batch += piece;
      return;
    }
    write(batch);
    write(piece);
    batch.clear();
  });
  write(batch);
}

}  // namespace crosscast::formats
