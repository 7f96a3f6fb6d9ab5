#include "io/output_folder.hpp"

#include <sys/stat.h>

#include <cstdio>
#include <system_error>
#include <utility>

#include "crosscast/sdk/detail/directory.hpp"
#include "io/file_error.hpp"
#include "io/free_space.hpp"
#include "io/listing.hpp"
#include "io/output_file.hpp"

namespace crosscast::formats {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(const fs::path& path, std::int64_t size)
    : path_(resolve_output(sdk::detail::appendable(path))) {
  std::error_code error;
  const fs::file_status existing = fs::status(path_.target, error);
  // Replacing a folder would delete whatever else the user keeps there.
  if (fs::exists(existing) &&
      !(fs::is_directory(existing) && list_folder(path_.target, 0).empty())) {
    fail(ErrorCode::io, path,
         "exists and is not an empty folder; remove it, or choose another name");
  }
  if (path_.target.filename() == ".")
    fail(ErrorCode::io, path, "is the working folder, which cannot be replaced; name a new one");
  require_free_space(path_, size);

  discarded_ = unused_name_beside(path_.target);
  fs::path draft = unused_name_beside(path_.target);
  if (::mkdir(draft.c_str(), 0777) != 0) fail_with_errno(path, "create it");
  draft_ = std::move(draft);
  if (fs::exists(existing))
    fs::permissions(draft_, existing.permissions() | fs::perms::owner_all, error);
}

OutputFolder::~OutputFolder() {
  if (draft_.empty()) return;
  // Other processes may still be adding shards, which they cannot once the name is gone.
  const bool is_moved = std::rename(draft_.c_str(), discarded_.c_str()) == 0;
  sdk::detail::remove_tree((is_moved ? discarded_ : draft_).c_str());
}

void OutputFolder::commit() {
  const fs::path parent = path_.target.parent_path();  // Nothing may fail once it has appeared.
  flush_folder(draft_);
  if (std::rename(draft_.c_str(), path_.target.c_str()) != 0)
    fail_with_errno(path_.given, "create it");
  draft_.clear();
  flush_folder(parent);
}

OutputPath place_in_draft(const fs::path& folder, const fs::path& draft, const fs::path& name) {
  // One level at a time, so that a draft which has been removed is not made again.
  fs::path parent = draft;
  for (const fs::path& level : name.parent_path()) {
    parent /= level;
    if (::mkdir(parent.c_str(), 0777) != 0 && errno != EEXIST)
      fail_with_errno(folder / name, "create its folder");
  }
  return {folder / name, draft / name};
}

}  // namespace crosscast::formats
