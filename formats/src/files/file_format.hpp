// The table of file formats. A format is a reader, perhaps a writer, and a row.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "files/header.hpp"
#include "files/tensor.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

struct FileFormat {
  std::string_view extension;
  bool (*starts_as)(std::string_view start);
  std::string_view signature;  ///< What such a file starts with, for messages.
  /// Requires a file that `starts_as` one. `input_dtype` is as in ConvertOptions.
  Contents (*read)(const Source& file, std::optional<DType> input_dtype);
  /// Gives each entry its offset. Requires types that the format can hold. The header refers to the
  /// arguments, of which `output` is for messages. Null if the format is only read.
  Header (*lay_out)(std::span<Entry> entries, std::string_view metadata,
                    const std::filesystem::path& output) = nullptr;
  /// If this is set, the file that was laid out is only a scratch file, from which this makes the
  /// real one.
  void (*archive)(std::span<const Entry> entries, const Source& scratch, const OutputPath& output,
                  const std::function<void()>& poll) = nullptr;
  bool has_numpy_types = false;
  bool has_one_tensor = false;

  bool is_safetensors() const { return extension == ".safetensors"; }
};

/// By the extension, in any letter case. Null for any other.
const FileFormat* find_format(const std::filesystem::path& file);
/// These throw Error in place of that, and the second also for a format that is only read.
const FileFormat& input_format(const std::filesystem::path& file);
const FileFormat& output_format(const std::filesystem::path& file);

/// Throws Error, saying what the file seems to be instead, unless it starts as the format does.
Contents read_contents(const Source& file, const FileFormat& format,
                       std::optional<DType> input_dtype = std::nullopt);

}  // namespace crosscast::formats
