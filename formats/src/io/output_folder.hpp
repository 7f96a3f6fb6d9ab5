#pragma once

#include <cstdint>
#include <filesystem>

#include "io/output_path.hpp"

namespace crosscast::formats {

/// A folder that appears whole, at `commit`, or not at all. Until then its files go to a hidden
/// draft beside it, which the destructor removes.
class OutputFolder {
 public:
  /// Refuses a size that cannot fit, and a path at which there is anything but an empty folder.
  OutputFolder(const std::filesystem::path& path, std::int64_t size);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  const std::filesystem::path& draft() const { return draft_; }
  /// Requires that the draft's files have been flushed.
  void commit();

 private:
  OutputPath path_;
  std::filesystem::path draft_;      ///< Empty once it has taken the path.
  std::filesystem::path discarded_;  ///< Its name while it is being removed.
};

/// The place in a draft for the file `folder / name`. It makes the folders on the way.
OutputPath place_in_draft(const std::filesystem::path& folder, const std::filesystem::path& draft,
                          const std::filesystem::path& name);

}  // namespace crosscast::formats
