#include "runtime/text_encoding.hpp"

#include <iconv.h>

#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

using namespace std::string_view_literals;

/// Null for UTF-8. Without a mark, the zero bytes of the first character tell.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.size() < 4) return nullptr;
  if (bytes.starts_with("\0\0"sv)) return "UTF-32BE";
  if (bytes.substr(2, 2) == "\0\0"sv) return "UTF-32LE";
  if (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0') return "UTF-16BE";
  if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0') return "UTF-16LE";
  return nullptr;
}

std::string transcode(std::string input, const char* encoding) {
  std::string output(2 * input.size(), '\0');
  char* in = input.data();
  char* out = output.data();
  std::size_t in_left = input.size();
  std::size_t out_left = output.size();

  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (converter != reinterpret_cast<iconv_t>(-1)) {
    ::iconv(converter, &in, &in_left, &out, &out_left);
    ::iconv_close(converter);
  }
  if (in_left != 0) {
    throw Error(ErrorCode::config, std::string("it looks like ") + encoding +
                                       " text but cannot be read as that; save it as UTF-8");
  }
  output.resize(output.size() - out_left);
  return output;
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  std::string text(bytes);
  if (const char* encoding = wide_encoding(bytes)) text = transcode(std::move(text), encoding);
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (text.starts_with(mark)) text.erase(0, mark.size());
  return text;
}

}  // namespace crosscast::detail
