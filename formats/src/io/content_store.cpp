#include "io/content_store.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <system_error>

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

struct Layout {
  std::string_view store;
  std::string_view folder;  ///< How the path of the folder that holds the files ends.
  /// What must exist, relative to that folder, if its name is too common to go by.
  std::string_view marker = ".";
  /// A build writes into the store, and its output is made read-only when it is finished.
  bool is_open_to_builds = false;
};

constexpr auto layouts = std::to_array<Layout>({
    {"the Hugging Face cache", "/blobs", "../snapshots"},
    {"the Hugging Face cache", "/blobs", ".huggingface-shared-blobs"},
    {"Ollama's store", "/blobs", "../manifests"},
    {"an OCI image", "/blobs", "../oci-layout"},
    {"git-annex's store", "/annex/objects"},
    {"Git LFS's store", "/lfs/objects"},
    {"Git's store", "/.git/objects"},
    {"DVC's cache", "/.dvc/cache"},
    {"the Nix store", "/nix/store", ".", true},
    {"the Guix store", "/gnu/store", ".", true},
});

bool is_read_only(const fs::path& entry) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(entry, error);
  return !error && (status.permissions() & fs::perms::owner_write) == fs::perms::none;
}

/// Whether `entry`, a file or a folder, lies directly in the folder that `layout` describes.
bool is_entry_of(const Layout& layout, const fs::path& entry) {
  const fs::path folder = entry.parent_path();
  std::error_code error;
  // Lexically, since the folder may be a link to another disk while the marker stays behind.
  return folder.native().ends_with(layout.folder) &&
         fs::exists((folder / layout.marker).lexically_normal(), error) &&
         (!layout.is_open_to_builds || is_read_only(entry));
}

bool is_hexadecimal(std::string_view text) {
  return text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

}  // namespace

std::optional<std::string_view> store_around(const fs::path& file) {
  for (fs::path entry = file; entry.has_relative_path(); entry = entry.parent_path()) {
    const auto layout = std::ranges::find_if(
        layouts, [&](const Layout& candidate) { return is_entry_of(candidate, entry); });
    if (layout != layouts.end()) return layout->store;
  }
  return std::nullopt;
}

bool is_named_by_hash(const fs::path& file) {
  constexpr std::size_t fewest_digits = 32;
  std::string hash = file.stem();
  if (const std::size_t algorithm_end = hash.find_last_of("-:");
      algorithm_end != std::string::npos) {
    hash.erase(0, algorithm_end + 1);
  }
  // To keep folders small, many stores make a folder of the first two digits.
  const std::string folder = file.parent_path().filename();
  if (folder.size() == 2 && is_hexadecimal(folder)) hash += folder;
  return hash.size() >= fewest_digits && is_hexadecimal(hash);
}

}  // namespace crosscast::formats
