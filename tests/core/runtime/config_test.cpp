// The JSON config, and the environment variables beside it.

#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"
#include "support/temporary_directory.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using xc::Config;

namespace {

/// Sets a variable that is otherwise unset.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    ::setenv(name, value.c_str(), /*replace=*/1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { ::unsetenv(name_); }

 private:
  const char* name_;
};

/// As UTF-16 or UTF-32. Every character must fit one unit.
std::string encode(std::u16string_view text, int unit_size, bool big_endian) {
  std::string bytes;
  for (const char32_t character : text) {
    for (int k = 0; k < unit_size; ++k) {
      bytes += static_cast<char>(character >> 8 * (big_endian ? unit_size - 1 - k : k));
    }
  }
  return bytes;
}

std::vector<xc::BackendConfig> backends_of(const Config& config) {
  return config.backends.value_or(std::vector<xc::BackendConfig>());
}

std::vector<std::string> backend_names(std::string_view json) {
  std::vector<std::string> names;
  for (const auto& backend : xc::Runtime(Config::parse(json)).backends()) {
    names.push_back(backend.name);
  }
  return names;
}

}  // namespace

TEST_CASE("every key of the config is read") {
  const Config config = Config::parse(R"({
    "plugin_paths": ["./plugins", "/opt/more"],
    "backends": [
      {"name": "cuda", "priority": -100},
      {"name": "cpu", "required": true, "options": {"threads": 8, "simd": "AVX2", "x": [1, true]}},
      {"name": "acme", "path": "libacme.so", "enabled": false}
    ],
    "default_device": "auto"
  })");
  CHECK(config.plugin_paths == std::vector<std::filesystem::path>{"./plugins", "/opt/more"});
  CHECK(config.default_device == "auto");

  const auto backends = backends_of(config);
  REQUIRE(backends.size() == 3);
  CHECK(backends[0].name == "cuda");
  CHECK(backends[0].priority == -100);
  CHECK((backends[0].enabled && !backends[0].required));
  CHECK(backends[1].required);
  CHECK(backends[1].options ==
        std::map<std::string, std::string>{{"threads", "8"}, {"simd", "AVX2"}, {"x", "[1,true]"}});
  CHECK(backends[2].path == "libacme.so");
  CHECK_FALSE(backends[2].enabled);
}

TEST_CASE("every key is optional, and null counts as absent") {
  CHECK_FALSE(Config::parse("{}").backends.has_value());
  CHECK_FALSE(Config::parse(R"({"backends": null})").backends.has_value());
  CHECK(Config::parse(R"({"backends": []})").backends.has_value());
}

TEST_CASE("comments and any letter case are taken") {
  const std::string json = R"(// For the cluster.
    {"Backends": [{"NAME": "CPU", /* one core */ "Options": {"Threads": 1}}],
     "Default_Device": "Cpu"})";
  const xc::Device cpu = xc::Runtime(Config::parse(json)).default_device();
  CHECK(cpu.info().features.back() == "threads=1");
}

TEST_CASE("the config may be in any Unicode encoding, with or without a mark") {
  const std::u16string json = uR"({"default_device": "é"})";
  for (const std::u16string& text : {json, u'\uFEFF' + json}) {
    for (const int unit_size : {2, 4}) {
      CHECK(Config::parse(encode(text, unit_size, false)).default_device == "é");
      CHECK(Config::parse(encode(text, unit_size, true)).default_device == "é");
    }
  }
  CHECK(Config::parse("\xEF\xBB\xBF{\"default_device\": \"é\"}").default_device == "é");
  CHECK_ERROR(config, "looks like UTF-16LE", Config::parse(encode(json, 2, false) + "x"));
}

TEST_CASE("a mistake in the config says where it is") {
  const std::map<std::string, std::string> mistakes{
      {"", "not valid JSON"},
      {"{\n\"backends\": [,]}", "line 2, column 14"},
      {"[]", "the config must be an object in { }, not this array"},
      {R"({"plugin_path": []})", R"(unknown key "plugin_path"; did you mean "plugin_paths"?)"},
      {R"({"color": 1})", "the known ones are backends, default_device, plugin_paths"},
      {R"({"backends": [{"name": "cpu"}, {"name": "cuda", "priorty": 1}]})",
       R"(backends[1]: unknown key "priorty"; did you mean "priority"?)"},
      {R"({"plugin_paths": "here"})", R"(plugin_paths must be a list in [ ], not "here")"},
      {R"({"plugin_paths": ["a\u0000b"]})", "plugin_paths[0] must be a string without NUL"},
      {R"({"default_device": 0})", "default_device must be a string, not 0"},
      {R"({"backends": ["cpu"]})", "backends[0] must be an object"},
      {R"({"backends": [{"enabled": true}]})", R"(with a "name" or a "path")"},
      {R"({"backends": [{"enabled": "no"}]})", "backends[0].enabled must be true or false"},
      {R"({"backends": [{"priority": 1.5}]})", "must be a whole number of up to 32 bits, not 1.5"},
      {R"({"backends": [{"priority": 2147483648}]})", "must be a whole number"},
      {R"({"backends": [], "Backends": []})", R"(the key "Backends" appears twice)"},
      {std::string(100000, '['), "nested more than 32 deep"},
      {std::string(1 << 20, ' ') + "{}", "larger than 1 MiB"}};
  for (const auto& mistake : mistakes) {
    CHECK_ERROR(config, mistake.second, Config::parse(mistake.first));
  }
}

TEST_CASE("the list of backends is the whole list, with the CPU") {
  using Names = std::vector<std::string>;
  CHECK(backend_names(R"({"backends": []})") == Names{"cpu"});
  CHECK(backend_names(R"({"backends": [{"name": "Acme"}, {"name": "cpu"}]})") ==
        Names{"acme", "cpu"});
  CHECK(backend_names(R"({"backends": [{"path": "/opt/libcrosscast_zeta.so.1"}]})") ==
        Names{"cpu", "zeta"});

  CHECK_ERROR(config, R"(unknown backend "cdua"; did you mean "cuda"?)",
              backend_names(R"({"backends": [{"name": "cdua"}]})"));
  CHECK_ERROR(config, "cpu is listed twice",
              backend_names(R"({"backends": [{"name": "cpu"}, {"name": "CPU"}]})"));
  CHECK_ERROR(config, R"("cuda:0" cannot name a backend)",
              backend_names(R"({"backends": [{"name": "cuda:0"}]})"));
  CHECK_ERROR(config, "cannot name a backend",
              backend_names(R"({"backends": [{"name": "auto"}]})"));
}

TEST_CASE("a config file is named in its errors") {
  const TemporaryDirectory folder;
  const auto file = folder.write("bad.json", R"({"backend": []})");
  CHECK_ERROR(config, file.string() + ": unknown key", xc::Runtime::from_config(file));
  CHECK_ERROR(config, "absent.json: cannot read it: No such file",
              Config::load(folder.path() / "absent.json"));
  CHECK_ERROR(config, "cannot read it: Is a directory", Config::load(folder.path()));
  CHECK_ERROR(config, "name is empty", Config::load(""));
}

TEST_CASE("CROSSCAST_CONFIG names the config") {
  const TemporaryDirectory folder;
  const auto file = folder.write("config.json", R"({"backends": [{"name": "acme"}]})");
  SECTION("when it is set") {
    const ScopedVariable variable("CROSSCAST_CONFIG", file);
    CHECK(xc::Runtime().backends().back().name == "acme");
    CHECK(Config::from_environment().base_directory == folder.path());
  }
  SECTION("but not when it is empty") {
    const ScopedVariable variable("CROSSCAST_CONFIG", "");
    CHECK_FALSE(Config::from_environment().backends.has_value());
  }
}

TEST_CASE("the default device is the CPU, unless the config or CROSSCAST_DEVICE names one") {
  Config config{.backends =
                    std::vector{FakeBackend({.devices = 2, .is_accelerator = true}).config()}};
  CHECK(xc::Runtime(config).default_device().name() == "cpu");
  config.default_device = "auto";
  CHECK(xc::Runtime(config).default_device().name() == "fake:0");

  const ScopedVariable variable("CROSSCAST_DEVICE", "fake:1");
  const xc::Runtime runtime(config);
  CHECK(runtime.default_device().name() == "fake:1");
  CHECK(runtime.wrap(std::vector{1}).device().name() == "cpu");
}
