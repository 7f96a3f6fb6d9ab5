#include "io/output_file.hpp"

#include <span>
#include <string_view>

#include "files.hpp"
#include "io/free_space.hpp"
#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;
using Draft = OutputFile::Draft;
using testing::contents_of;
using testing::files_in;

void write_new(const OutputFile& file) {
  file.write(1, std::as_bytes(std::span(std::string_view("ew"))));
  file.write(0, std::as_bytes(std::span(std::string_view("n"))));
  file.flush();
}

TEST_CASE("an output appears only when it is committed") {
  const Draft draft = GENERATE(Draft::unnamed_if_possible, Draft::named);
  const testing::TemporaryDirectory folder;
  const fs::path path = folder.path() / "out";

  write_new(OutputFile(resolve_output(path), 3, draft));
  CHECK(files_in(folder.path()) == 0);

  OutputFile file(resolve_output(path), 3, draft);
  write_new(file);
  CHECK_FALSE(fs::exists(path));
  file.commit();
  CHECK(contents_of(path) == "new");
  CHECK(files_in(folder.path()) == 1);
}

TEST_CASE("an output replaces a file in one step, and keeps its permissions") {
  const Draft draft = GENERATE(Draft::unnamed_if_possible, Draft::named);
  const testing::TemporaryDirectory folder;
  const fs::path path = folder.write("out", "older");
  fs::permissions(path, fs::perms{0640});

  OutputFile file(resolve_output(path), 3, draft);
  write_new(file);
  CHECK(contents_of(path) == "older");
  file.commit();
  CHECK(contents_of(path) == "new");
  CHECK(fs::status(path).permissions() == fs::perms{0640});
  CHECK(files_in(folder.path()) == 1);
}

TEST_CASE("a commit that fails leaves no draft") {
  const Draft draft = GENERATE(Draft::unnamed_if_possible, Draft::named);
  const testing::TemporaryDirectory folder;
  {
    OutputFile file(resolve_output(folder.path() / "out"), 3, draft);
    write_new(file);
    fs::create_directory(folder.path() / "out");
    CHECK_THROWS_WITH(file.commit(), contains("out: cannot replace it"));
  }
  CHECK(files_in(folder.path()) == 1);
}

TEST_CASE("the free space leaves out root's reserve, and is unknown if no size is reported") {
  struct statvfs disk{};
  disk.f_frsize = 512;
  CHECK_FALSE(free_bytes(disk).has_value());

  disk.f_blocks = 100;
  disk.f_bfree = 5;
  CHECK(free_bytes(disk) == 0);
  disk.f_bavail = 2;
  CHECK(free_bytes(disk) == 1024);
  disk.f_bavail = static_cast<fsblkcnt_t>(-1);
  CHECK_FALSE(free_bytes(disk).has_value());
}

}  // namespace
}  // namespace crosscast::formats
