#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "descriptor.hpp"
#include "output_path.hpp"

namespace crosscast::formats {

/// A file that appears whole, at `commit`, or not at all.
///
/// Until then the bytes go to a draft in the same folder, and whatever is at the path is untouched.
/// A file that is replaced hands on its permissions and owner.
class OutputFile {
 public:
  enum class Draft {
    unnamed_if_possible,  ///< Nothing is left behind even if the process is killed.
    named                 ///< A hidden file, which the destructor removes.
  };

  /// Refuses a size that cannot fit. Otherwise it claims the space at once where the file system
  /// can, so that a disk that fills meanwhile does no harm.
  OutputFile(const OutputPath& path, std::int64_t size, Draft draft = Draft::unnamed_if_possible);

  /// Any number of threads may write to separate ranges.
  void write(std::int64_t offset, std::span<const std::byte> bytes) const;
  /// Sends what has been written on its way to the disk, so that `flush` has less to wait for.
  void start_flush() const;
  /// Waits until it is all on the disk.
  void flush() const;
  /// Puts the draft at the path. Requires a `flush` after the last write.
  void commit();

 private:
  /// Removes a file at the end of its scope, unless the path is empty by then.
  struct Removal {
    std::filesystem::path path;

    Removal() = default;
    Removal(const Removal&) = delete;
    Removal& operator=(const Removal&) = delete;
    ~Removal();
  };

  void open_unnamed(mode_t permissions);
  void open_named(mode_t permissions);
  bool link_unnamed(const std::filesystem::path& name) const;
  void reserve(std::int64_t size) const;

  std::filesystem::path path_;    ///< As the user gave it.
  std::filesystem::path target_;  ///< Absolute, and no symbolic link.
  Removal draft_name_;            ///< Empty while the draft has no name.
  Descriptor descriptor_;
};

}  // namespace crosscast::formats
