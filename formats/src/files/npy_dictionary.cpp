#include "files/npy_dictionary.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "crosscast/formats/printable.hpp"

namespace crosscast::formats {
namespace {

class Parser {
 public:
  Parser(std::string_view text, const Source& file) : rest_(text), file_(file) {}

  NpyDictionary dictionary() {
    std::optional<std::string> descr;
    std::optional<bool> fortran_order;
    std::optional<Dims> shape;
    sequence("{", "}", [&] {
      const std::string key = string();
      expect(":");
      if (key == "descr") {
        if (accept("[") || accept("(")) {
          throw NotNumbers(file_,
                           "holds records, not numbers; save each field as an array of its own");
        }
        descr = string();
      } else if (key == "fortran_order") {
        fortran_order = boolean();
      } else if (key == "shape") {
        shape = extents();
      } else {
        file_.reject("its header has the unknown key " + in_quotes(key));
      }
    });
    skip_blanks();
    if (!rest_.empty()) fail_to_find("its end");

    if (!descr) file_.reject("its header has no 'descr'");
    if (!fortran_order) file_.reject("its header has no 'fortran_order'");
    if (!shape) file_.reject("its header has no 'shape'");
    return {*std::move(descr), *fortran_order, *std::move(shape)};
  }

 private:
  /// Items between brackets, with commas between them and perhaps after the last.
  template <class ParseItem>
  void sequence(std::string_view open, std::string_view close, ParseItem parse_item) {
    expect(open);
    while (!accept(close)) {
      parse_item();
      if (!accept(",")) return expect(close);
    }
  }

  Dims extents() {
    Dims shape;
    sequence("(", ")", [&] {
      if (shape.size() == max_rank) {
        file_.reject("its shape has more than the limit of " + std::to_string(max_rank) + " axes");
      }
      shape.push_back(extent());
    });
    return shape;
  }

  std::int64_t extent() {
    skip_blanks();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) fail_to_find("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2's long integers.
    return value;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (accept("False")) return false;
    fail_to_find("True or False");
  }

  std::string string() {
    accept("u");  // Python 2's Unicode strings.
    const bool is_quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = is_quoted ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail_to_find("a string");
    std::string value(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return value;
  }

  void skip_blanks() {
    const auto skip_to = [&](std::size_t end) { rest_.remove_prefix(std::min(end, rest_.size())); };
    while (true) {
      skip_to(rest_.find_first_not_of(" \t\f\r\n"));
      if (!rest_.starts_with('#')) return;
      skip_to(rest_.find('\n'));
    }
  }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_to_find(in_quotes(token));
  }

  [[noreturn]] void fail_to_find(const std::string& wanted) const {
    file_.reject("its header is damaged: expected " + wanted + ", but found " +
                 (rest_.empty() ? "its end" : in_quotes(rest_.substr(0, 24))));
  }

  std::string_view rest_;
  const Source& file_;
};

}  // namespace

NpyDictionary parse_npy_dictionary(std::string_view text, const Source& file) {
  return Parser(text, file).dictionary();
}

}  // namespace crosscast::formats
