#include "files/npz.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "crosscast/sdk/detail/fork_safety.hpp"
#include "files/npy.hpp"
#include "io/file_error.hpp"
#include "io/zip.hpp"

namespace crosscast::formats {
namespace {

constexpr std::string_view member_extension = ".npy";
/// NumPy saves the types that it lacks as raw bytes. We name them in the member's comment, which it
/// ignores.
constexpr std::string_view dtype_comment = "dtype=";

class Archive;

/// A member, for reading its data at any place.
class Member final : public Source {
 public:
  Member(const Archive& archive, ZipMember entry, std::filesystem::path path)
      : archive_(archive), entry_(std::move(entry)), path_(std::move(path)) {}

  const ZipMember& entry() const { return entry_; }
  const std::filesystem::path& path() const override { return path_; }
  std::int64_t size() const override { return entry_.size; }
  void read(std::int64_t offset, std::span<std::byte> bytes) const override;

 private:
  const Archive& archive_;
  ZipMember entry_;
  std::filesystem::path path_;
};

/// The same, for reading only its header.
class MemberStart final : public Source {
 public:
  MemberStart(ZipReader& reader, const Member& member) : reader_(reader), member_(member) {}

  const std::filesystem::path& path() const override { return member_.path(); }
  std::int64_t size() const override { return member_.size(); }
  void read(std::int64_t offset, std::span<std::byte> bytes) const override {
    constexpr std::int64_t usual_header = 128;
    if (const std::int64_t end = offset + std::ssize(bytes); end > std::ssize(start_))
      start_ = reader_.read_text(member_.entry(), std::min(std::max(end, usual_header), size()));
    std::ranges::copy(std::as_bytes(std::span(start_)).subspan(offset, bytes.size()),
                      bytes.begin());
  }

 private:
  ZipReader& reader_;
  const Member& member_;
  mutable std::string start_;
};

class Archive {
 public:
  explicit Archive(const Source& file) : file_(file) {}

  const Member& add(ZipMember entry) {
    std::filesystem::path path = file_.path().native() + '/' + entry.name;
    return members_.emplace_back(*this, std::move(entry), std::move(path));
  }

  void read(const Member& member, std::int64_t offset, std::span<std::byte> bytes) const {
    const std::shared_ptr<const Source> inflated = open(member);
    inflated ? inflated->read(offset, bytes) : file_.read(member.entry().offset + offset, bytes);
  }

 private:
  /// Each worker is at one member at a time.
  static constexpr std::size_t most_open = 8;

  /// Reads a member through, as NumPy does, which checks it. Deflated data cannot be read from the
  /// middle, so that goes to a temporary file, which this gives.
  std::shared_ptr<const Source> open(const Member& member) const {
    const std::scoped_lock lock(mutex_);
    for (const auto& [known, inflated] : recent_) {
      if (known == &member) return inflated;
    }
    std::optional<OutputFile> scratch;
    if (member.entry().is_deflated) {
      std::error_code error;
      const std::filesystem::path name =
          unused_name_beside(std::filesystem::temp_directory_path(error) / "");
      if (error)
        fail(ErrorCode::io, file_.path(), "needs a temporary folder to inflate into; set TMPDIR");
      scratch.emplace(OutputPath{name, name}, member.size());
    }
    // A reader that fails, or that a fork cuts off, is not put back.
    std::unique_ptr<ZipReader> reader =
        idle_reader_ ? std::move(idle_reader_) : std::make_unique<ZipReader>(file_);
    std::int64_t done = 0;
    reader->read(member.entry(), member.size(), [&](std::span<const std::byte> piece) {
      if (scratch) scratch->write(std::exchange(done, done + std::ssize(piece)), piece);
    });
    idle_reader_ = std::move(reader);
    if (recent_.size() == most_open) recent_.pop_front();
    return recent_.emplace_back(&member, scratch ? scratch->reader() : nullptr).second;
  }

  const Source& file_;
  std::deque<Member> members_;
  mutable sdk::detail::ForkSafeMutex<> mutex_;
  /// A new one would search the last 64 KiB of the archive for its directory.
  mutable std::unique_ptr<ZipReader> idle_reader_;
  mutable std::deque<std::pair<const Member*, std::shared_ptr<const Source>>> recent_;
};

void Member::read(std::int64_t offset, std::span<std::byte> bytes) const {
  archive_.read(*this, offset, bytes);
}

void read_member(ZipReader& reader, const Member& member, std::optional<DType> raw_dtype,
                 Contents& contents) {
  const ZipMember& entry = member.entry();
  if (const std::string_view comment = entry.comment; comment.starts_with(dtype_comment)) {
    if (const ElementType* type = find_type_named(comment.substr(dtype_comment.size())))
      raw_dtype = type->dtype;
  }
  const MemberStart start(reader, member);
  if (!starts_as_npy(start.read_text(0, std::min<std::int64_t>(start.size(), 8))))
    member.reject("is not a .npy file");
  std::string name = entry.name.substr(0, entry.name.size() - member_extension.size());
  std::optional<InputTensor> tensor = read_npy_member(start, raw_dtype);
  if (!tensor) return contents.not_numbers.push_back(std::move(name));
  if (const std::int64_t extra = member.size() - tensor->offset - tensor->size_bytes; extra > 0)
    member.reject("has " + std::to_string(extra) + " bytes after its array");
  tensor->name = std::move(name);
  tensor->source = &member;
  contents.tensors.push_back(std::move(*tensor));
}

std::string member_name(const Entry& entry) {
  return std::string(entry.name).append(entry.suffix).append(member_extension);
}

}  // namespace

Contents read_npz(const Source& file, std::optional<DType> input_dtype) {
  const auto archive = std::make_shared<Archive>(file);
  Contents contents{.owner = archive};
  ZipReader reader(file);
  for (ZipMember& entry : reader.members()) {
    if (entry.name.ends_with("/data.pkl"))
      file.reject("is not a .npz file: it is a PyTorch checkpoint, so name it .pt");
    // The archiver of macOS adds these.
    if (entry.name.starts_with("__MACOSX/")) continue;
    if (entry.name.ends_with(member_extension)) {
      read_member(reader, archive->add(std::move(entry)), input_dtype, contents);
    } else if (contents.warnings.empty()) {
      contents.warnings.push_back(
          about(file.path(),
                "ignored the members that are not .npy files, such as " + in_quotes(entry.name)));
    }
  }
  require_distinct_names(file, contents.tensors);
  if (!contents.not_numbers.empty()) {
    contents.warnings.push_back(about(file.path(), "left out the arrays that hold no numbers: " +
                                                       some_names(contents.not_numbers)));
  }
  return contents;
}

Header lay_out_npz(std::span<Entry> entries, std::string_view /*metadata*/,
                   const std::filesystem::path& output) {
  if (entries.size() > ZipWriter::most_members) {
    fail(ErrorCode::invalid_argument, output,
         "cannot hold more than " + std::to_string(ZipWriter::most_members) +
             " tensors; write a .safetensors file");
  }
  std::int64_t end = 0;
  for (const Entry& entry : entries) {
    if (member_name(entry).size() > ZipWriter::longest_name ||
        entry.name.find('\0') != std::string_view::npos) {
      fail(ErrorCode::invalid_argument, output,
           "cannot hold the name " + in_quotes(entry.name) + ", which is too long or has a NUL");
    }
    *entry.offset = std::exchange(end, end + entry.size_bytes());
  }
  return {0, [](const TextSink& /*sink*/) {}};
}

void write_npz(std::span<const Entry> entries, const Source& scratch, const OutputPath& output,
               const std::function<void()>& poll) {
  constexpr std::int64_t piece_size = 1 << 20;
  std::int64_t room = ZipWriter::overhead + scratch.size();
  for (const Entry& entry : entries)
    room +=
        ZipWriter::overhead + std::ssize(npy_header(entry)) + 2 * std::ssize(member_name(entry));

  OutputFile file(output, room);
  ZipWriter archive(file);
  std::vector<std::byte> buffer(piece_size);
  for (const Entry& entry : entries) {
    const std::string header = npy_header(entry);
    const bool is_raw = entry.type->npy_kind == ElementType::npy_raw;
    const std::string comment = is_raw ? std::string(dtype_comment).append(entry.type->name) : "";
    const std::int64_t size = entry.size_bytes();
    archive.add(member_name(entry), comment, std::ssize(header) + size, [&](const ByteSink& sink) {
      sink(std::as_bytes(std::span(header)));
      for (std::int64_t done = 0; done < size; done += piece_size) {
        const std::span piece = std::span(buffer).first(std::min(piece_size, size - done));
        scratch.read(*entry.offset + done, piece);
        sink(piece);
        poll();
      }
    });
  }
  file.shrink(archive.finish());
  file.flush();
  poll();
  file.commit();
}

}  // namespace crosscast::formats
