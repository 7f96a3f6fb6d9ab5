// Zip archives, by zlib's minizip, over our own files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/sink.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

bool starts_as_zip(std::string_view start);

struct ZipMember {
  std::string name;
  std::string comment;
  std::int64_t size;    ///< Once it is inflated.
  std::int64_t offset;  ///< Of its data in the archive.
  bool is_deflated;
  std::uint64_t directory_offset;  ///< Of its entry in the archive's directory.
};

using ByteSink = std::function<void(std::span<const std::byte> piece)>;

/// For one thread at a time. Each function rejects the file if the archive is damaged.
class ZipReader {
 public:
  explicit ZipReader(const Source& file);
  ZipReader(const ZipReader&) = delete;
  ZipReader& operator=(const ZipReader&) = delete;
  ~ZipReader();

  /// Without folders. It also rejects an archive whose members claim more than its bytes can hold.
  std::vector<ZipMember> members();
  /// Hands over a member's first `length` bytes. If that is all of them, it checks their checksum.
  void read(const ZipMember& member, std::int64_t length, const ByteSink& sink);
  std::string read_text(const ZipMember& member, std::int64_t length);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Stores members without compression, and with a fixed date, so that equal contents give equal
/// bytes.
class ZipWriter {
 public:
  static constexpr std::size_t most_members = 65'534;
  static constexpr std::size_t longest_name = 65'535;
  /// At most what the archive takes for a member, besides its data, its comment and twice its name.
  static constexpr std::int64_t overhead = 256;

  explicit ZipWriter(const Sink& file);
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;
  ~ZipWriter();

  /// `fill` must hand over `size` bytes.
  void add(const std::string& name, const std::string& comment, std::int64_t size,
           const std::function<void(const ByteSink&)>& fill);
  /// Writes the directory, and gives the archive's size.
  std::int64_t finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosscast::formats
