#include "io/zip.hpp"

#include <unzip.h>
#include <zip.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"
#include "io/cursor.hpp"

namespace crosscast::formats {
namespace {

constexpr std::size_t most_members_read = 250'000;
constexpr std::int64_t most_name_bytes = 32 << 20;
/// No stream of deflate grows by more.
constexpr std::uint64_t deflate_ratio = 1032;

/// What minizip's callbacks work on. An exception must not pass through its C, so it waits here.
struct Stream {
  std::optional<Cursor> cursor = std::nullopt;
  const Sink* sink = nullptr;
  std::int64_t size = 0;
  std::int64_t position = 0;
  std::exception_ptr failure = nullptr;

  static Stream& of(voidpf stream) { return *static_cast<Stream*>(stream); }

  /// `move` gives how many bytes it has read or written.
  template <class Move>
  uLong transfer(const Move& move) noexcept {
    try {
      const std::int64_t count = failure ? 0 : move();
      position += count;
      return static_cast<uLong>(count);
    } catch (...) {
      failure = std::current_exception();
      return 0;
    }
  }

  zlib_filefunc64_def callbacks() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](voidpf self, const void* /*name*/, int /*mode*/) { return self; };
    table.zclose_file = [](voidpf /*self*/, voidpf /*stream*/) { return 0; };
    table.zerror_file = [](voidpf self, voidpf /*stream*/) { return of(self).failure ? 1 : 0; };
    table.ztell64_file = [](voidpf self, voidpf /*stream*/) -> ZPOS64_T {
      return of(self).position;
    };
    table.zseek64_file = [](voidpf self, voidpf /*stream*/, ZPOS64_T offset, int origin) -> long {
      Stream& stream = of(self);
      const std::int64_t start = origin == ZLIB_FILEFUNC_SEEK_SET   ? 0
                                 : origin == ZLIB_FILEFUNC_SEEK_CUR ? stream.position
                                                                    : stream.size;
      if (std::cmp_greater(offset, stream.size - start)) return -1;
      stream.position = start + static_cast<std::int64_t>(offset);
      return 0;
    };
    table.zread_file = [](voidpf self, voidpf /*stream*/, void* bytes, uLong count) {
      return of(self).transfer([&, &stream = of(self)] {
        if (!stream.cursor) return std::streamsize{0};
        stream.cursor->move_to(stream.position);
        return stream.cursor->sgetn(static_cast<char*>(bytes), static_cast<std::streamsize>(count));
      });
    };
    table.zwrite_file = [](voidpf self, voidpf /*stream*/, const void* bytes, uLong count) {
      return of(self).transfer([&, &stream = of(self)] {
        const auto length = static_cast<std::int64_t>(count);
        stream.sink->write(stream.position, {static_cast<const std::byte*>(bytes), count});
        stream.size = std::max(stream.size, stream.position + length);
        return length;
      });
    };
    return table;
  }
};

}  // namespace

bool starts_as_zip(std::string_view start) {
  return start.starts_with("PK\3\4") || start.starts_with("PK\5\6");
}

struct ZipReader::State {
  const Source& file;
  Stream stream = {};
  std::unique_ptr<void, int (*)(unzFile)> archive{nullptr, unzClose};

  void require(bool is_sound, std::string_view subject,
               std::string_view fault = " is damaged") const {
    if (stream.failure) std::rethrow_exception(stream.failure);
    if (!is_sound) file.reject(std::string(subject).append(fault));
  }

  /// Also gives the bytes that it takes in the archive.
  std::pair<ZipMember, std::uint64_t> current_member() const {
    unz_file_info64 info{};
    unz64_file_pos place{};
    require(unzGetCurrentFileInfo64(archive.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) ==
                    UNZ_OK &&
                unzGetFilePos64(archive.get(), &place) == UNZ_OK,
            "its zip directory");
    std::string name(info.size_filename, '\0');
    std::string comment(info.size_file_comment, '\0');
    unzGetCurrentFileInfo64(archive.get(), nullptr, name.data(), name.size(), nullptr, 0,
                            comment.data(), comment.size());

    const std::string subject = "its member " + in_quotes(name);
    const bool is_deflated = info.compression_method == Z_DEFLATED;
    require((info.flag & 1) == 0, subject, " is encrypted; unpack it first");
    require(is_deflated || info.compression_method == 0, subject,
            " is neither stored nor deflated; unpack it first");
    require(unzOpenCurrentFile2(archive.get(), nullptr, nullptr, /*raw=*/1) == UNZ_OK, subject);
    const std::uint64_t offset = unzGetCurrentFileZStreamPos64(archive.get());
    const auto size = static_cast<std::uint64_t>(file.size());
    require(offset <= size && info.compressed_size <= size - offset, subject, " is truncated");
    require(is_deflated ? info.uncompressed_size / deflate_ratio <=
                              std::min(info.compressed_size, 1ULL << 46)
                        : info.uncompressed_size == info.compressed_size,
            subject, " claims more bytes than its data can hold");
    return {{std::move(name), std::move(comment), static_cast<std::int64_t>(info.uncompressed_size),
             static_cast<std::int64_t>(offset), is_deflated, place.pos_in_zip_directory},
            info.compressed_size};
  }
};

ZipReader::ZipReader(const Source& file) : state_(new State{file}) {
  state_->stream.cursor.emplace(file, 0, file.size(), "its zip archive");
  state_->stream.size = file.size();
  zlib_filefunc64_def callbacks = state_->stream.callbacks();
  state_->archive.reset(unzOpen2_64("", &callbacks));
  // minizip takes an archive with no members for a damaged one.
  const bool is_empty = file.size() == 22 && file.read_text(0, 4) == "PK\5\6";
  state_->require(state_->archive || is_empty, "is truncated or damaged: ",
                  "its zip directory, which comes last, cannot be read");
}

ZipReader::~ZipReader() = default;

std::vector<ZipMember> ZipReader::members() {
  unz_global_info64 totals{};
  if (state_->archive) unzGetGlobalInfo64(state_->archive.get(), &totals);
  state_->require(totals.number_entry <= most_members_read,
                  "has more than the limit of 250,000 members", "");

  std::vector<ZipMember> members;
  std::uint64_t data_bytes = 0;
  std::int64_t name_bytes = 0;
  for (std::uint64_t number = 0; number < totals.number_entry; ++number) {
    const auto go = number == 0 ? unzGoToFirstFile : unzGoToNextFile;
    state_->require(go(state_->archive.get()) == UNZ_OK, "its zip directory");
    auto [member, size] = state_->current_member();
    data_bytes += size;
    name_bytes += std::ssize(member.name) + std::ssize(member.comment);
    state_->require(std::cmp_less_equal(data_bytes, state_->file.size()), "its members overlap",
                    "");
    state_->require(name_bytes <= most_name_bytes,
                    "the names of its members pass the limit of 32 MiB", "");
    if (!member.name.ends_with('/')) members.push_back(std::move(member));
  }
  return members;
}

void ZipReader::read(const ZipMember& member, std::int64_t length, const ByteSink& sink) {
  constexpr std::int64_t piece_size = 1 << 18;
  const std::string subject = "its member " + in_quotes(member.name);
  const unz64_file_pos place{member.directory_offset, 0};
  void* const archive = state_->archive.get();
  state_->require(
      unzGoToFilePos64(archive, &place) == UNZ_OK && unzOpenCurrentFile(archive) == UNZ_OK,
      subject);

  std::vector<std::byte> piece(std::min(length, piece_size));
  while (length > 0) {
    const int count = unzReadCurrentFile(archive, piece.data(),
                                         static_cast<unsigned>(std::min(length, piece_size)));
    state_->require(count > 0, subject);
    sink(std::span(piece).first(count));
    length -= count;
  }
  state_->require(unzCloseCurrentFile(archive) == UNZ_OK, subject,
                  " is damaged: its checksum is wrong");
}

std::string ZipReader::read_text(const ZipMember& member, std::int64_t length) {
  std::string text;
  text.reserve(length);
  read(member, length, [&](std::span<const std::byte> piece) {
    text.append(reinterpret_cast<const char*>(piece.data()), piece.size());
  });
  return text;
}

struct ZipWriter::State {
  Stream stream;
  std::unique_ptr<void, int (*)(zipFile)> archive{
      nullptr, [](zipFile file) { return zipClose(file, nullptr); }};

  void require(bool is_sound) const {
    if (stream.failure) std::rethrow_exception(stream.failure);
    // Other than through the callbacks, only its allocations can fail.
    if (!is_sound)
      throw Error(ErrorCode::out_of_memory, "there is no memory to write a zip archive");
  }
};

ZipWriter::ZipWriter(const Sink& file) : state_(new State{{.sink = &file}}) {
  zlib_filefunc64_def callbacks = state_->stream.callbacks();
  state_->archive.reset(zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &callbacks));
  state_->require(state_->archive != nullptr);
}

ZipWriter::~ZipWriter() = default;

void ZipWriter::add(const std::string& name, const std::string& comment, std::int64_t size,
                    const std::function<void(const ByteSink&)>& fill) {
  constexpr uLong names_are_utf8 = 1 << 11;
  zip_fileinfo info{};
  info.tmz_date.tm_year = 1980;
  info.tmz_date.tm_mday = 1;
  void* const archive = state_->archive.get();
  const int is_large = std::cmp_greater_equal(size, 0xFFFF'FFFF) ? 1 : 0;
  state_->require(zipOpenNewFileInZip4_64(archive, name.c_str(), &info, nullptr, 0, nullptr, 0,
                                          comment.c_str(),
                                          /*method=*/0, 0, 0, 0, 0, 0, nullptr, 0, 0,
                                          names_are_utf8, is_large) == ZIP_OK);
  fill([&](std::span<const std::byte> piece) {
    state_->require(
        zipWriteInFileInZip(archive, piece.data(), static_cast<unsigned>(piece.size())) == ZIP_OK);
  });
  state_->require(zipCloseFileInZip(archive) == ZIP_OK);
}

std::int64_t ZipWriter::finish() {
  state_->require(zipClose(state_->archive.release(), nullptr) == ZIP_OK);
  return state_->stream.size;
}

}  // namespace crosscast::formats
