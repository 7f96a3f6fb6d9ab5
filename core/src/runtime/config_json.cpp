#include "runtime/config_json.hpp"

#include <set>
#include <utility>
#include <vector>

#include "crosscast/error.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

using Json = json::Sorted;

constexpr int max_depth = 32;

[[noreturn]] void fail(const std::string& problem) { throw Error(ErrorCode::config, problem); }

/// Takes the parser's events, and puts each value into its place under `root`. The library's own
/// builder could check them in a callback, but it would then take quadratic time on a long list.
class TreeBuilder {
 public:
  explicit TreeBuilder(Json& root) : next_(&root) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& /*value*/) { return false; }  // Text has none.

  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    // JSON lets the last of two equal keys win in silence, which would hide a mistake.
    if (!open_.back().keys.insert(lower_case(name)).second) {
      fail("the key " + quote(name) + " appears twice in one object");
    }
    next_ = &(*open_.back().container)[name];
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) {
    const std::string_view message = error.what();
    fail("it is not valid JSON: " + std::string(message.substr(message.find("] ") + 2)));
  }

 private:
  struct OpenContainer {
    Json* container;
    std::set<std::string> keys;  ///< In lower case.
  };

  bool add(Json value) {
    if (open_.size() > max_depth) {
      fail("it is nested more than " + std::to_string(max_depth) + " deep");
    }
    const bool is_in_array = !open_.empty() && open_.back().container->is_array();
    if (is_in_array) next_ = &open_.back().container->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(Json::value_t kind) {
    add(Json(kind));
    open_.push_back({next_});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  Json* next_;  ///< Where the next value goes, unless that is in an array.
  std::vector<OpenContainer> open_;
};

}  // namespace

Json parse_config_json(const std::string& text) {
  Json root;
  TreeBuilder builder(root);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return root;
}

}  // namespace crosscast::detail
