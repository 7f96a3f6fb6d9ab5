// Finding and loading plugin files.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/linked_backend.hpp"
#include "support/temporary_directory.hpp"

namespace xc = crosscast;
namespace fs = std::filesystem;
using namespace xc::testing;

namespace {

const fs::path samples = SAMPLE_PLUGINS;

/// A folder with a config file in it, and another folder for plugins.
struct Project {
  Project() { fs::create_directory(root / "plugins"); }

  fs::path install(const fs::path& name) const {
    fs::copy_file(samples / "libsample_working.so", root / name);
    return root / name;
  }
  xc::Runtime runtime(const std::string& json) const {
    return xc::Runtime::from_config(folder.write("config.json", json));
  }

  TemporaryDirectory folder;
  fs::path root = fs::canonical(folder.path());
};

/// Starts the backend, and gives the file that it came from.
fs::path loaded_file(const xc::Runtime& runtime, const std::string& name) {
  runtime.device(name);
  const std::vector<xc::BackendStatus> backends = runtime.backends();
  return fs::canonical(std::ranges::find(backends, name, &xc::BackendStatus::name)->path);
}

xc::Runtime runtime_requiring(const fs::path& file) {
  return runtime_with({{.name = "acme", .path = file, .required = true}});
}

}  // namespace

TEST_CASE("with no config, the plugins beside the library are used") {
  const fs::path file = loaded_file(xc::Runtime(xc::Config{}), "cpu");
  CHECK_THAT(file.string(), contains("/lib/crosscast/libcrosscast_cpu.so"));
}

TEST_CASE_METHOD(Project, "plugins in the plugin paths are discovered, and work") {
  const fs::path file = install("plugins/libcrosscast_acme.so");
  const xc::Runtime found = runtime(R"({"plugin_paths": ["./absent", "./plugins"]})");
  CHECK(loaded_file(found, "acme") == file);

  const xc::Device device = found.device("acme");
  CHECK(device.info().description == "A sample");
  CHECK(xc::from_values(device, {1.5, 2.5}, xc::int8).to_vector<int>() == std::vector{1, 2});
}

TEST_CASE_METHOD(Project, "plugin paths come before the installed plugins") {
  const fs::path file = install("plugins/libcrosscast_cpu.so");
  CHECK(loaded_file(runtime(R"({"plugin_paths": ["plugins"]})"), "cpu") == file);
}

TEST_CASE_METHOD(Project, "a bare file name is looked for beside the config, then with plugins") {
  const std::string json = R"({"plugin_paths": ["plugins"], "backends": [{"path": "libacme.so"}]})";
  const fs::path with_plugins = install("plugins/libacme.so");
  CHECK(loaded_file(runtime(json), "acme") == with_plugins);
  const fs::path beside = install("libacme.so");
  CHECK(loaded_file(runtime(json), "acme") == beside);
}

TEST_CASE_METHOD(Project, "relative paths start at the config, never at the working directory") {
  const fs::path file = install("plugins/libacme.so");
  folder.write("config.json", R"({"backends": [{"path": "./plugins/libacme.so"}]})");
  const fs::path before = fs::current_path();
  fs::current_path(root / "plugins");
  const xc::Runtime from_file = xc::Runtime::from_config("../config.json");
  CHECK_ERROR(unavailable, "its plugin is not at", runtime_requiring("libacme.so"));
  CHECK_ERROR(unavailable, "has no base_directory", runtime_requiring("./libacme.so"));
  CHECK_ERROR(config, "has no base_directory", xc::Runtime(xc::Config{.plugin_paths = {"."}}));
  fs::current_path(before);
  CHECK(loaded_file(from_file, "acme") == file);
}

TEST_CASE_METHOD(Project, "a missing plugin's error gives each path that was tried") {
  const xc::Runtime lacking =
      runtime(R"({"plugin_paths": ["./plugins"], "backends": [{"name": "acme"}]})");
  CHECK(lacking.devices().size() == 1);
  CHECK_ERROR(unavailable,
              "the backend acme did not start: its plugin is not at " +
                  (folder.path() / "plugins/libcrosscast_acme.so").string() + " or /",
              lacking.device("acme"));
}

TEST_CASE_METHOD(Project, "a file that is no usable plugin is named, with the reason") {
  const fs::path text = folder.write("libtext.so", std::string(4096, 'x'));
  CHECK_ERROR(unavailable, "the backend acme (" + text.string() + ") did not start",
              runtime_requiring(text));
  CHECK_ERROR(unavailable, "invalid ELF header", runtime_requiring(text));
  CHECK_ERROR(unavailable, "lacks the symbol crosscast_plugin_init",
              runtime_requiring(samples / "libsample_no_entry.so"));
  CHECK_ERROR(unavailable, "undefined symbol: sample_missing_function",
              runtime_requiring(samples / "libsample_unresolved.so"));
  CHECK_ERROR(unavailable, "libsample_working.so) did not start: no licence",
              runtime_with({{.path = samples / "libsample_working.so",
                             .required = true,
                             .options = {{"fail", "no licence"}}}}));
}

TEST_CASE("a plugin may fork while it is being loaded") {
  const xc::Runtime runtime = runtime_with({{.path = samples / "libsample_forking.so"}});
  CHECK(runtime.device("sample_forking").info().description == "A sample");
}
