#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <utility>

#include "io/file_error.hpp"
#include "io/free_space.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

/// The file that is to be replaced, if there is one. Renaming would replace anything, so this
/// refuses what could not have been overwritten in place.
std::optional<struct stat> replaceable_file(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return std::nullopt;
    fail_with_errno(path, "create it");
  }
  if (!S_ISREG(status.st_mode)) {
    fail(ErrorCode::io, path, "exists and is not a regular file; choose another name");
  }
  if (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
    fail_with_errno(path, "replace it");
  }
  return status;
}

/// As far as this user and this file system allow.
void inherit_access(const Descriptor& file, const struct stat& from) {
  if (::fchown(file.get(), from.st_uid, from.st_gid) != 0) {
    std::ignore = ::fchown(file.get(), static_cast<uid_t>(-1), from.st_gid);
  }
  ::fchmod(file.get(), from.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
}

/// The only path to a file that has no name.
std::string path_through_proc(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

}  // namespace

fs::path unused_name_beside(const fs::path& target) {
  std::random_device entropy;
  const std::uint64_t number = std::uniform_int_distribution<std::uint64_t>()(entropy);
  return target.parent_path() / (".crosscast-" + std::to_string(number) + ".tmp");
}

void flush_folder(const fs::path& folder) {
  const Descriptor descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (descriptor.is_open()) ::fsync(descriptor.get());
}

OutputFile::Removal::~Removal() {
  if (!path.empty()) ::unlink(path.c_str());
}

OutputFile::OutputFile(const OutputPath& path, std::int64_t size, Draft draft)
    : path_(path.given), target_(path.target) {
  const std::optional<struct stat> replaced = replaceable_file(path_);
  require_room(path, size);
  // The draft of a private file must not be open to others even for a moment.
  const mode_t permissions = replaced ? 0600 : 0666;
  if (draft == Draft::unnamed_if_possible) open_unnamed(permissions);
  if (!descriptor_.is_open()) open_named(permissions);
  if (replaced) inherit_access(descriptor_, *replaced);
  reserve(size);
}

void OutputFile::open_unnamed(mode_t permissions) {
  Descriptor file(
      ::open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, permissions));
  if (file.is_open() && ::access(path_through_proc(file).c_str(), F_OK) == 0) {
    descriptor_ = std::move(file);
  }
}

void OutputFile::open_named(mode_t permissions) {
  fs::path name = unused_name_beside(target_);
  descriptor_ =
      Descriptor(::open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, permissions));
  if (!descriptor_.is_open()) fail_with_errno(path_, "create it");
  draft_name_.path = std::move(name);
}

void OutputFile::reserve(std::int64_t size) const {
  // Any other failure means only that this file system cannot reserve.
  if (::fallocate(descriptor_.get(), 0, 0, size) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    refuse_room(path_, size, std::generic_category().message(errno));
  }
}

void OutputFile::write(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_.get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno(path_, "write it");
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void OutputFile::start_flush() const {
  // Only a hint: `flush` reports whatever goes wrong.
  ::sync_file_range(descriptor_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::shrink(std::int64_t size) const {
  if (::ftruncate(descriptor_.get(), size) != 0) fail_with_errno(path_, "write it");
}

std::unique_ptr<InputFile> OutputFile::reader() const {
  return std::make_unique<InputFile>(path_,
                                     Descriptor(::fcntl(descriptor_.get(), F_DUPFD_CLOEXEC, 0)));
}

void OutputFile::flush() const {
  while (::fsync(descriptor_.get()) != 0) {
    if (errno == EINVAL) return;  // The file system has no such notion.
    if (errno != EINTR) fail_with_errno(path_, "write it");
  }
}

/// Returns false if the name is taken.
bool OutputFile::link_unnamed(const fs::path& name) const {
  const std::string draft = path_through_proc(descriptor_);
  if (::linkat(AT_FDCWD, draft.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
    return true;
  }
  if (errno != EEXIST) fail_with_errno(path_, "create it");
  return false;
}

void OutputFile::commit() {
  const fs::path folder = target_.parent_path();  // Nothing may fail once the file has appeared.
  // A link cannot replace a file, so then the draft takes a name of its own on the way.
  if (draft_name_.path.empty() && !link_unnamed(target_)) {
    fs::path name = unused_name_beside(target_);
    while (!link_unnamed(name)) name = unused_name_beside(target_);
    draft_name_.path = std::move(name);
  }
  if (!draft_name_.path.empty()) {
    if (std::rename(draft_name_.path.c_str(), target_.c_str()) != 0) {
      fail_with_errno(path_, "replace it");
    }
    draft_name_.path.clear();
  }
  flush_folder(folder);
}

void write_file(const OutputPath& path, std::string_view text) {
  OutputFile file(path, std::ssize(text));
  file.write(0, std::as_bytes(std::span(text)));
  file.flush();
  file.commit();
}

}  // namespace crosscast::formats
