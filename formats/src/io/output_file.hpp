#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "io/descriptor.hpp"
#include "io/input_file.hpp"
#include "io/output_path.hpp"
#include "io/sink.hpp"

namespace crosscast::formats {

/// A file that appears whole, at `commit`, or not at all.
///
/// Until then the bytes go to a draft in the same folder, and whatever is at the path is untouched.
/// A file that is replaced hands on its permissions and owner.
class OutputFile final : public Sink {
 public:
  enum class Draft {
    unnamed_if_possible,  ///< Nothing is left behind even if the process is killed.
    named                 ///< A hidden file, which the destructor removes.
  };

  /// Refuses a size that cannot fit. Otherwise it claims the space at once where the file system
  /// can, so that a disk that fills meanwhile does no harm.
  OutputFile(const OutputPath& path, std::int64_t size, Draft draft = Draft::unnamed_if_possible);

  void write(std::int64_t offset, std::span<const std::byte> bytes) const override;
  void start_flush() const override;
  /// Gives back what was claimed past this size.
  void shrink(std::int64_t size) const;
  /// What has been written. It outlasts this object, so a draft can serve as a temporary file.
  std::unique_ptr<InputFile> reader() const;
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

/// Writes a whole file that way.
void write_file(const OutputPath& path, std::string_view text);

/// For a draft: a hidden name in the same folder, which nothing else is likely to have.
std::filesystem::path unused_name_beside(const std::filesystem::path& target);
/// Makes a folder's new names durable. They are already in place, so a failure is no longer an
/// error.
void flush_folder(const std::filesystem::path& folder);

}  // namespace crosscast::formats
