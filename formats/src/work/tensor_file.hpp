#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "files/file_format.hpp"
#include "io/output_path.hpp"
#include "work/output_tensor.hpp"
#include "work/progress_meter.hpp"
#include "work/tile_converter.hpp"

namespace crosscast::formats {

/// Gives the tensors their types as a format stores them. Throws Error if it cannot hold one, or
/// one cannot be decoded.
void fit_to_format(const Device& cpu, std::span<OutputTensor> tensors, const FileFormat& format,
                   bool is_raw);

/// An output file whose tensors all have their places.
class TensorFile {
 public:
  /// The tensors' names lose their first `prefix_length` characters. `metadata` is as in Contents,
  /// and must outlive this. `path` is for messages. Requires tensors that `fit_to_format` has
  /// passed.
  TensorFile(const FileFormat& format, std::vector<OutputTensor> tensors, std::size_t prefix_length,
             std::string_view metadata, const std::filesystem::path& path);
  TensorFile(const TensorFile&) = delete;
  TensorFile& operator=(const TensorFile&) = delete;

  const std::vector<OutputTensor>& tensors() const { return tensors_; }
  const std::vector<Entry>& entries() const { return entries_; }
  std::int64_t data_bytes() const { return data_bytes_; }
  /// Without what an archive adds.
  std::int64_t size() const { return header_.size + data_bytes_; }
  std::int64_t input_bytes() const;

  /// It calls `check`, which may throw, once the data has been read, and before the file appears.
  void write(const OutputPath& path, const Conversion& conversion, ProgressMeter& meter,
             const std::function<void()>& check) const;

 private:
  const FileFormat& format_;
  std::vector<OutputTensor> tensors_;
  std::vector<Entry> entries_;
  std::int64_t data_bytes_ = 0;
  Header header_;
};

}  // namespace crosscast::formats
