#include "kit/disk_cache.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

namespace {

namespace fs = std::filesystem;
using crosscast::kit::DiskCache;
using crosscast::testing::TemporaryDirectory;

constexpr std::int64_t roomy = 1 << 30;

std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

/// Starts a process that exits with 0 if `work` returns true.
template <class Work>
pid_t start_process(const Work& work) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit([&]() noexcept { return work(); }() ? 0 : 1);
  return child;
}

bool succeeds(pid_t child) {
  int status = 1;
  return child > 0 && ::waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

TEST_CASE("a binary comes back under its own key only") {
  const TemporaryDirectory folder;
  const DiskCache cache(folder.path() / "made" / "on demand", roomy);
  const std::string binary("\0\n\xFF binary\n", 11);
  cache.store("device\nsource", binary);

  CHECK(cache.find("device\nsource") == binary);
  CHECK_FALSE(cache.find("device\nsource 2"));
  CHECK(fs::status(folder.path() / "made" / "on demand").permissions() == fs::perms::owner_all);
}

TEST_CASE("an entry that is cut short or changed anywhere is a miss, and can be replaced") {
  const TemporaryDirectory folder;
  const DiskCache cache(folder.path(), roomy);
  cache.store("key", "binary");
  const fs::path file = files_in(folder.path()).at(0);
  const auto size = static_cast<std::int64_t>(fs::file_size(file));

  for (std::int64_t position = 0; position < size; ++position) {
    CAPTURE(position);
    fs::resize_file(file, position);
    CHECK_FALSE(cache.find("key"));
    cache.store("key", "binary");
    std::fstream(file, std::ios::in | std::ios::out).seekp(position).put('?');
    CHECK_FALSE(cache.find("key"));
    cache.store("key", "binary");
  }
  CHECK(cache.find("key") == "binary");
}

TEST_CASE("a full cache drops what was used longest ago, and no file but its own") {
  const TemporaryDirectory folder;
  const DiskCache cache(folder.path(), 2500);
  const std::string binary(1000, 'x');
  folder.write("notes.txt", std::string(5000, 'y'));
  cache.store("used", binary);
  cache.store("forgotten", binary);
  for (const fs::path& file : files_in(folder.path())) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  CHECK(cache.find("used"));
  cache.store("new", binary);

  CHECK(cache.find("used"));
  CHECK(cache.find("new"));
  CHECK_FALSE(cache.find("forgotten"));
  CHECK(fs::exists(folder.path() / "notes.txt"));
}

TEST_CASE("eight processes that fill one small cache never read a wrong binary") {
  const TemporaryDirectory folder;
  const DiskCache cache(folder.path() / "cache", 150'000);
  const auto fill = [&cache] {
    int hits = 0;
    for (int turn = 0; turn < 200; ++turn) {
      const std::string key = std::to_string(turn % 10);
      const std::string binary(20'000, key[0]);
      cache.store(key, binary);
      const auto found = cache.find(key);
      if (found && found != binary) return false;
      hits += found ? 1 : 0;
    }
    return hits > 0;
  };
  std::vector<pid_t> children(8);
  for (pid_t& child : children) child = start_process(fill);
  for (const pid_t child : children) CHECK(succeeds(child));

  std::uintmax_t total = 0;
  for (const fs::path& file : files_in(folder.path() / "cache")) total += fs::file_size(file);
  CHECK(total <= 150'000);
}

TEST_CASE("a read-only cache still serves, and takes nothing") {
  const TemporaryDirectory folder;
  fs::permissions(folder.path(), fs::perms::all);
  const auto use = [&folder] {
    constexpr uid_t nobody = 65534;  // Permissions do not bind root.
    if (::geteuid() == 0 && ::seteuid(nobody) != 0) return false;
    const DiskCache cache(folder.path() / "cache", roomy);
    cache.store("old", "binary");
    fs::permissions(folder.path() / "cache", fs::perms::owner_write, fs::perm_options::remove);
    cache.store("new", "binary");
    const bool as_expected = cache.find("old") == "binary" && !cache.find("new");
    fs::permissions(folder.path() / "cache", fs::perms::owner_all);
    return as_expected;
  };
  CHECK(succeeds(start_process(use)));
}

TEST_CASE("a folder that others can write to, or that cannot exist, is not used") {
  const TemporaryDirectory folder;
  const DiskCache cache(folder.path(), roomy);
  cache.store("key", "binary");
  fs::permissions(folder.path(), fs::perms::others_write, fs::perm_options::add);
  CHECK_FALSE(cache.find("key"));

  const DiskCache under_a_file(folder.write("file", "") / "cache", roomy);
  under_a_file.store("key", "binary");
  CHECK_FALSE(under_a_file.find("key"));
  CHECK_FALSE(DiskCache("", roomy).is_usable());
  CHECK_FALSE(DiskCache(folder.path() / "off", 0).is_usable());
}
