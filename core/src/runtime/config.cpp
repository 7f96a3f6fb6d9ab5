// The JSON config, as docs/config.md describes it.
#include "crosscast/config.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <system_error>

#include "crosscast/error.hpp"
#include "runtime/config_json.hpp"
#include "runtime/text_encoding.hpp"
#include "values/names.hpp"

namespace crosscast {
namespace {

using detail::lower_case;
using detail::quote;
using Json = json::Sorted;

constexpr std::size_t max_size = 1 << 20;

[[noreturn]] void fail(const std::string& problem) { throw Error(ErrorCode::config, problem); }

/// A JSON value, and the way to it for messages.
class Value {
 public:
  Value(const Json& json, std::string where) : json_(json), where_(std::move(where)) {}

  std::string text() const {
    expect(json_.is_string(), "a string");
    const auto& text = json_.get_ref<const std::string&>();
    expect(text.find('\0') == std::string::npos, "a string without NUL characters");
    return text;
  }

  /// A string as it is, and anything else as JSON.
  std::string as_option() const { return json_.is_string() ? text() : json_.dump(); }

  bool boolean() const {
    expect(json_.is_boolean(), "true or false");
    return json_.get<bool>();
  }

  int integer() const {
    using Limits = std::numeric_limits<int>;
    const double number = json_.is_number() ? json_.get<double>() : 0.5;
    expect(number >= Limits::min() && number <= Limits::max() && static_cast<int>(number) == number,
           "a whole number of up to 32 bits");
    return static_cast<int>(number);
  }

  std::vector<Value> items() const {
    expect(json_.is_array(), "a list in [ ]");
    std::vector<Value> items;
    for (const Json& item : json_) {
      items.emplace_back(item, where_ + "[" + std::to_string(items.size()) + "]");
    }
    return items;
  }

  /// The keys come in lower case. A null counts as absent.
  std::vector<std::pair<std::string, Value>> members() const {
    expect(json_.is_object(), "an object in { }");
    std::vector<std::pair<std::string, Value>> members;
    for (const auto& [key, value] : json_.items()) {
      if (value.is_null()) continue;
      members.emplace_back(lower_case(key),
                           Value(value, where_.empty() ? key : where_ + "." + key));
    }
    return members;
  }

  using Readers = std::map<std::string, std::function<void(const Value&)>>;

  /// Hands each member to the reader for its key.
  void read(const Readers& readers) const {
    for (const auto& [key, value] : members()) {
      if (const auto reader = readers.find(key); reader != readers.end()) {
        reader->second(value);
        continue;
      }
      std::vector<std::string> known;
      for (const auto& reader : readers) known.push_back(reader.first);
      fail((where_.empty() ? "" : where_ + ": ") + detail::unknown_name("key", key, known));
    }
  }

  void expect(bool condition, const std::string& expected) const {
    if (condition) return;
    const std::string found = json_.is_structured() ? std::string("this ") + json_.type_name()
                              : json_.is_string()   ? quote(json_.get<std::string>())
                                                    : json_.dump();
    fail((where_.empty() ? "the config" : where_) + " must be " + expected + ", not " + found);
  }

 private:
  const Json& json_;
  std::string where_;
};

BackendConfig read_backend(const Value& object) {
  BackendConfig backend;
  object.read({{"name", [&](const Value& value) { backend.name = value.text(); }},
               {"path", [&](const Value& value) { backend.path = value.text(); }},
               {"enabled", [&](const Value& value) { backend.enabled = value.boolean(); }},
               {"required", [&](const Value& value) { backend.required = value.boolean(); }},
               {"priority", [&](const Value& value) { backend.priority = value.integer(); }},
               {"options", [&](const Value& value) {
                  for (const auto& [key, option] : value.members()) {
                    backend.options[key] = option.as_option();
                  }
                }}});
  object.expect(!backend.name.empty() || !backend.path.empty(),
                R"(an object with a "name" or a "path")");
  return backend;
}

Config read_config(std::string_view bytes) {
  if (bytes.size() > max_size) fail("it is larger than 1 MiB");
  const Json json = detail::parse_config_json(detail::to_utf8(bytes));
  Config config;
  Value(json, "").read(
      {{"plugin_paths",
        [&](const Value& value) {
          for (const Value& path : value.items()) config.plugin_paths.emplace_back(path.text());
        }},
       {"backends",
        [&](const Value& value) {
          auto& backends = config.backends.emplace();
          for (const Value& backend : value.items()) backends.push_back(read_backend(backend));
        }},
       {"default_device", [&](const Value& value) { config.default_device = value.text(); }}});
  return config;
}

std::string read_start_of(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string bytes(max_size + 1, '\0');
  if (in) in.read(bytes.data(), std::ssize(bytes));
  if (!in.is_open() || in.bad()) fail("cannot read it: " + std::generic_category().message(errno));
  bytes.resize(in.gcount());
  return bytes;
}

}  // namespace

Config Config::parse(std::string_view json) {
  try {
    return read_config(json);
  } catch (const Error& error) {
    fail(std::string("config: ") + error.what());
  }
}

Config Config::load(const std::filesystem::path& file) {
  if (file.empty()) fail("the config file's name is empty");
  const std::filesystem::path resolved = std::filesystem::absolute(file);
  try {
    Config config = read_config(read_start_of(resolved));
    config.base_directory = resolved.parent_path();
    return config;
  } catch (const Error& error) {
    fail(resolved.string() + ": " + error.what());
  }
}

Config Config::from_environment() {
  const char* file = std::getenv("CROSSCAST_CONFIG");
  return file != nullptr && *file != '\0' ? load(file) : Config{};
}

}  // namespace crosscast
