#include "files/safetensors_json.hpp"

#include <algorithm>
#include <cstddef>
#include <istream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/cursor.hpp"
#include "io/json_file.hpp"

namespace crosscast::formats {
namespace {

constexpr int max_nesting = 128;

/// Takes the parser's events one by one, since a tree of the largest valid header would need
/// gigabytes. Of the metadata it keeps only the place, so that its text can be copied unchanged.
class HeaderEvents final : public Json::json_sax_t {
 public:
  HeaderEvents(const Source& file, const Cursor& text) : file_(file), text_(text) {}

  Contents finish() && {
    return {std::move(tensors_), file_.read_text(metadata_start_, metadata_end_ - metadata_start_)};
  }

  bool start_object(std::size_t /*size*/) override {
    if (is_ignored()) return nest();
    if (section_ == Section::outside) {
      section_ = Section::header;
    } else if (is_at_metadata()) {
      section_ = Section::metadata;
      metadata_start_ = text_.position() - 1;
    } else if (section_ == Section::header) {
      section_ = Section::tensor;
    } else {
      reject_value();
    }
    return true;
  }

  bool end_object() override {
    if (nesting_ > 0) return unnest();
    if (section_ == Section::metadata) metadata_end_ = text_.position();
    if (section_ == Section::tensor) add_tensor();
    section_ = section_ == Section::header ? Section::outside : Section::header;
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    if (is_ignored()) return nest();
    if (section_ != Section::tensor || field_ == Field::dtype) reject_value();
    section_ = Section::list;
    return true;
  }

  bool end_array() override {
    if (nesting_ > 0) return unnest();
    set_once(field_ == Field::shape ? entry_.shape : entry_.offsets, std::exchange(list_, {}));
    section_ = Section::tensor;
    return true;
  }

  bool key(std::string& key) override {
    if (section_ == Section::header) {
      // The parser's buffer has room to spare, so only a name that is too long to copy takes it
      // over.
      entry_ = {.name = key.size() > 4096 ? std::move(key) : std::string(key)};
      if (is_at_metadata() && std::exchange(has_metadata_, true)) {
        file_.reject("its header has " + in_quotes(metadata_key) + " twice");
      }
    } else if (section_ == Section::tensor && nesting_ == 0) {
      field_ = key == "dtype"          ? Field::dtype
               : key == "shape"        ? Field::shape
               : key == "data_offsets" ? Field::offsets
                                       : Field::unknown;
    }
    return true;
  }

  bool string(std::string& value) override {
    if (section_ == Section::metadata) return true;
    if (section_ != Section::tensor || field_ != Field::dtype) return other_value();
    const ElementType* const type = find_safetensors_type(value);
    if (type == nullptr) reject_tensor("has the unknown dtype " + in_quotes(value));
    set_once(entry_.type, type);
    return true;
  }

  bool number_unsigned(std::uint64_t value) override {
    if (section_ != Section::list || !std::in_range<std::int64_t>(value)) return other_value();
    if (list_.size() == max_rank) reject_value();
    list_.push_back(static_cast<std::int64_t>(value));
    return true;
  }

  bool null() override { return is_at_metadata() || other_value(); }
  bool boolean(bool /*value*/) override { return other_value(); }
  bool number_integer(std::int64_t /*value*/) override { return other_value(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return other_value();
  }
  bool binary(Json::binary_t& /*value*/) override { return other_value(); }

  bool parse_error(std::size_t position, const std::string& token,
                   const Json::exception& /*error*/) override {
    constexpr std::size_t shown = 24;
    file_.reject("its header is not valid JSON in UTF-8: byte " + std::to_string(position) +
                 " of it, at the end of " +
                 in_quotes(token.substr(token.size() - std::min(shown, token.size()))) +
                 ", makes no sense");
  }

 private:
  enum class Section { outside, header, metadata, tensor, list };
  enum class Field { dtype, shape, offsets, unknown };

  struct Fields {
    std::string name;
    std::optional<const ElementType*> type = std::nullopt;
    std::optional<Dims> shape = std::nullopt;
    std::optional<Dims> offsets = std::nullopt;
  };

  bool is_at_metadata() const { return section_ == Section::header && entry_.name == metadata_key; }
  /// The safetensors library lets a tensor have fields that it does not know.
  bool is_ignored() const { return section_ == Section::tensor && field_ == Field::unknown; }

  bool nest() {
    if (++nesting_ > max_nesting) {
      reject_tensor("nests deeper than the limit of " + std::to_string(max_nesting) + " levels");
    }
    return true;
  }

  bool unnest() {
    --nesting_;
    return true;
  }

  bool other_value() const {
    if (!is_ignored()) reject_value();
    return true;
  }

  template <class T>
  void set_once(std::optional<T>& field, T value) {
    if (field) reject_tensor("has the same field twice");
    field = std::move(value);
  }

  void add_tensor() {
    if (!entry_.type) reject_tensor("has no \"dtype\"");
    if (!entry_.shape) reject_tensor("has no \"shape\"");
    if (!entry_.offsets) reject_tensor("has no \"data_offsets\"");
    const Dims& offsets = *entry_.offsets;
    if (offsets.size() != 2 || offsets[0] > offsets[1]) reject_field(Field::offsets);
    require_few_tensors(file_, tensors_.size() + 1);
    tensors_.push_back({.name = std::move(entry_.name),
                        .type = *entry_.type,
                        .shape = *entry_.shape,
                        .offset = offsets[0],
                        .size_bytes = offsets[1] - offsets[0]});
  }

  /// For a value of the wrong kind, says what belongs in its place.
  [[noreturn]] void reject_value() const {
    if (section_ == Section::outside) file_.reject("its header must be a JSON object");
    if (section_ == Section::metadata || is_at_metadata()) {
      file_.reject("its " + in_quotes(metadata_key) + " must be an object of strings");
    }
    if (section_ == Section::header) reject_tensor("must be described by a JSON object");
    reject_field(field_);
  }

  [[noreturn]] void reject_field(Field field) const {
    if (field == Field::dtype) reject_tensor("needs a \"dtype\" that is a string");
    if (field == Field::offsets) {
      reject_tensor("needs \"data_offsets\" that are a start and an end, in that order");
    }
    reject_tensor("needs a \"shape\" that lists at most " + std::to_string(max_rank) +
                  " extents, each from 0 to 2^63 - 1");
  }

  [[noreturn]] void reject_tensor(const std::string& cause) const {
    file_.reject("tensor " + in_quotes(entry_.name) + ' ' + cause);
  }

  const Source& file_;
  const Cursor& text_;

  Section section_ = Section::outside;
  Field field_ = Field::unknown;
  int nesting_ = 0;  ///< Within an unknown field.
  Fields entry_;
  Dims list_;

  std::vector<InputTensor> tensors_;
  bool has_metadata_ = false;
  std::int64_t metadata_start_ = 0;
  std::int64_t metadata_end_ = 0;
};

/// A piece at a time, since one name may fill the header.
void print_escaped(std::string_view text, const TextSink& sink) {
  constexpr std::size_t piece_size = 1 << 16;
  while (!text.empty()) {
    std::size_t size = std::min(piece_size, text.size());
    while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;  // To a character's end.
    // A name that comes from a file's name need not be valid UTF-8.
    const std::string quoted =
        Json(text.substr(0, size)).dump(-1, ' ', false, Json::error_handler_t::replace);
    sink(std::string_view(quoted).substr(1, quoted.size() - 2));
    text.remove_prefix(size);
  }
}

/// For data that starts `offset` bytes after the header.
std::string description(const Entry& tensor, std::int64_t offset) {
  std::string text =
      R"({"dtype":")" + std::string(tensor.type->safetensors_name) + R"(","shape":[)";
  for (const std::int64_t extent : *tensor.shape) {
    if (text.back() != '[') text += ',';
    text += std::to_string(extent);
  }
  return text + R"(],"data_offsets":[)" + std::to_string(offset) + ',' +
         std::to_string(offset + tensor.size_bytes()) + "]}";
}

}  // namespace

Contents parse_safetensors_json(const Source& file, std::int64_t start, std::int64_t end) {
  Cursor text(file, start, end, "its header");
  HeaderEvents events(file, text);
  std::istream stream(&text);
  Json::sax_parse(stream, &events);
  return std::move(events).finish();
}

void print_safetensors_json(std::span<const Entry> entries, std::string_view metadata,
                            const TextSink& sink) {
  sink("{");
  if (!metadata.empty()) {
    sink(in_quotes(metadata_key) + ':');
    sink(metadata);
  }
  std::int64_t offset = 0;
  for (const Entry& entry : entries) {
    sink(&entry != entries.data() || !metadata.empty() ? ",\"" : "\"");
    print_escaped(entry.name, sink);
    sink(std::string(entry.suffix) + "\":" + description(entry, offset));
    offset += entry.size_bytes();
  }
  sink("}");
}

}  // namespace crosscast::formats
