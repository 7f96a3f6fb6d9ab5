#include "io/output_path.hpp"

#include <string>
#include <string_view>
#include <system_error>

#include "io/content_store.hpp"
#include "io/file_error.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

/// The same file, by way of no linked folder. If the folder cannot be reached, the path stays as it
/// is, and creating the file reports the cause.
fs::path in_real_folder(const fs::path& file) {
  std::error_code error;
  const fs::path folder = fs::canonical(file.parent_path(), error);
  return error ? file : folder / file.filename();
}

[[noreturn]] void refuse_store(const fs::path& given, const fs::path& file,
                               std::string_view store) {
  fail(
      ErrorCode::io, given,
      "cannot write it: it leads to " + printable(file.native()) + ", in " + std::string(store) +
          ", where files are named by their contents and shared, so others would take the new data "
          "for the original; write to a path outside the store");
}

}  // namespace

OutputPath resolve_output(const fs::path& path) {
  constexpr int max_links = 40;
  std::error_code error;
  fs::path step = fs::absolute(path, error);
  if (error) fail(ErrorCode::io, path, "cannot find its folder: " + error.message());

  for (int links = 0; links < max_links; ++links) {
    const fs::path real = in_real_folder(step);
    // A linked folder may lead into a store, or from one to the disk that holds its files.
    for (const fs::path& spelling : {real, step.lexically_normal()}) {
      if (const auto store = store_around(spelling)) refuse_store(path, real, *store);
    }
    // A user who types such a name has chosen it, and only a link hides it.
    if (links > 0 && is_named_by_hash(real)) {
      refuse_store(path, real, "what looks like a content-addressed store");
    }
    const fs::path next = fs::read_symlink(real, error);
    if (error) return {path, real, links > 0};
    step = real.parent_path() / next;
  }
  fail(ErrorCode::io, path, "is a loop of symbolic links");
}

}  // namespace crosscast::formats
