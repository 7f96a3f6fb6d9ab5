#include "files/pytorch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "crosscast/scalar.hpp"
#include "files/pickle.hpp"
#include "io/json_file.hpp"

namespace crosscast::formats {
namespace {

using Kind = PickleValue::Kind;
using Storages = std::map<std::string, ZipMember, std::less<>>;

constexpr std::int64_t most_pickle_bytes = 32 << 20;
constexpr int most_levels = 64;
/// A pickle may name one value many times, so the walk has limits of its own.
constexpr std::int64_t most_visits = 2'000'000;
constexpr std::size_t most_text_bytes = 16 << 20;
constexpr std::size_t most_metadata_keys = 10'000;
/// Strides of zero, and shared storage, let tensors be larger than their file.
constexpr std::int64_t most_growth = 100;
constexpr std::int64_t free_growth = std::int64_t{1} << 30;

constexpr std::string_view tensor_v2 = "torch._utils._rebuild_tensor_v2";
constexpr std::string_view tensor_v3 = "torch._utils._rebuild_tensor_v3";
constexpr std::string_view parameter = "torch._utils._rebuild_parameter";
constexpr std::string_view parameter_with_state = "torch._utils._rebuild_parameter_with_state";
constexpr std::array other_names{"collections.OrderedDict", "torch.Size", "torch.device",
                                 "builtins.set", "__builtin__.set"};

/// The dtype whose elements are bytes that hold two of float4_e2m1fn.
constexpr std::string_view float4_pairs = "torch.float4_e2m1fn_x2";

constexpr auto storage_classes = std::to_array<std::pair<std::string_view, DType>>({
    {"torch.BoolStorage", bool_},
    {"torch.ByteStorage", uint8},
    {"torch.CharStorage", int8},
    {"torch.ShortStorage", int16},
    {"torch.IntStorage", int32},
    {"torch.LongStorage", int64},
    {"torch.HalfStorage", float16},
    {"torch.BFloat16Storage", bfloat16},
    {"torch.FloatStorage", float32},
    {"torch.DoubleStorage", float64},
    {"torch.ComplexFloatStorage", complex64},
    {"torch.ComplexDoubleStorage", complex128},
    {"torch.storage.UntypedStorage", uint8},
    {float4_pairs, uint8},
});

/// For the name of a storage's class, or of a dtype. Null for any other.
const ElementType* type_named(std::string_view name) {
  for (const auto& [storage, dtype] : storage_classes) {
    if (name == storage) return &element_type_of(dtype);
  }
  constexpr std::string_view module = "torch.";
  const ElementType* type =
      name.starts_with(module) ? find_type_named(name.substr(module.size())) : nullptr;
  return type != nullptr && type->dtype ? type : nullptr;
}

bool is_allowed(std::string_view name) {
  return name == tensor_v2 || name == tensor_v3 || name == parameter ||
         name == parameter_with_state || std::ranges::count(other_names, name) > 0 ||
         type_named(name) != nullptr;
}

/// Whether strides are those of a dense tensor whose axes are in this order, innermost first.
template <class Extents, class Strides>
bool is_dense(Extents extent, const Extents& end, Strides stride) {
  for (std::int64_t expected = 1; extent != end; expected *= *extent++, ++stride) {
    if (*extent > 1 && *stride != expected) return false;
  }
  return true;
}

class Walk {
 public:
  Walk(const Source& file, const Storages& storages) : file_(file), storages_(storages) {}

  Contents contents_of(const PickleValue& root) && {
    visit(root, 0);
    require_distinct_names(file_, contents_.tensors);
    if (!metadata_.empty()) contents_.metadata = print_json(metadata_);
    return std::move(contents_);
  }

 private:
  void visit(const PickleValue& value, int level) {
    if (level > most_levels) file_.reject("its pickle nests deeper than the limit of 64 levels");
    if (++visits_ > most_visits)
      file_.reject("its pickle holds more than the limit of 2,000,000 values");
    const auto& items = value.items;
    if (value.kind == Kind::dictionary) {
      for (std::size_t k = 0; k < items.size(); k += 2)
        visit_item(text_of(*items[k]).value_or(std::to_string(k / 2)), *items[k + 1], level);
    } else if (value.kind == Kind::sequence) {
      for (std::size_t k = 0; k < items.size(); ++k)
        visit_item(std::to_string(k), *items[k], level);
    } else if (value.kind == Kind::reference) {
      reject("is a bare storage, and not a tensor");
    } else if (value.kind == Kind::call) {
      if (value.text == tensor_v2 || value.text == tensor_v3) return add_tensor(value);
      // A parameter's first argument is its tensor, and that of the others is their contents.
      if (!items.empty()) visit(*items.front(), level + 1);
    } else if (const auto text = text_of(value); text && metadata_.size() < most_metadata_keys) {
      metadata_[kept(name_)] = *text;
    }
  }

  void visit_item(const std::string& key, const PickleValue& value, int level) {
    const std::size_t length = name_.size();
    name_.append(length > 0 ? "." : "").append(key);
    visit(value, level + 1);
    name_.resize(length);
  }

  std::optional<std::string> text_of(const PickleValue& value) {
    if (value.kind == Kind::text || value.kind == Kind::name) return kept(value.text);
    if (value.kind == Kind::integer) return std::to_string(value.number);
    if (value.kind == Kind::boolean) return value.number != 0 ? "True" : "False";
    if (value.kind == Kind::real) return to_string(Scalar(std::bit_cast<double>(value.number)));
    return std::nullopt;
  }

  std::string kept(std::string_view text) {
    text_bytes_ += text.size();
    if (text_bytes_ > most_text_bytes) file_.reject("its names and texts pass the limit of 16 MiB");
    return std::string(text);
  }

  [[noreturn]] void reject(const std::string& fault) const {
    file_.reject("tensor " + in_quotes(name_) + ' ' + fault);
  }

  const PickleValue& item(const PickleValue& list, std::size_t number, Kind kind) const {
    if (number >= list.items.size() || list.items[number]->kind != kind ||
        list.items[number]->number < 0)
      reject("is not described as PyTorch describes one");
    return *list.items[number];
  }

  std::vector<std::int64_t> numbers(const PickleValue& call, std::size_t number) const {
    const PickleValue& list = item(call, number, Kind::sequence);
    if (list.items.size() > max_rank) reject("has more than 64 axes");
    std::vector<std::int64_t> values;
    while (values.size() < list.items.size())
      values.push_back(item(list, values.size(), Kind::integer).number);
    return values;
  }

  /// The arguments are the storage, an offset, the shape, the strides, and two for gradients. Then
  /// comes the dtype, in version 3, and perhaps some flags.
  void add_tensor(const PickleValue& call) {
    const PickleValue& storage = item(call, 0, Kind::reference);
    const bool names_dtype = call.text == tensor_v3;
    const std::string_view type_name =
        (names_dtype ? item(call, 6, Kind::name) : item(storage, 1, Kind::name)).text;
    InputTensor tensor{.name = name_.empty() ? file_.path().stem().string() : kept(name_),
                       .type = type_named(type_name),
                       .shape = numbers(call, 2),
                       .source = &file_};
    std::vector<std::int64_t> strides = numbers(call, 3);
    if (tensor.type == nullptr || strides.size() != tensor.shape.size())
      reject("is not described as PyTorch describes one");
    if (const std::size_t flags = names_dtype ? 7 : 6;
        flags < call.items.size() && !call.items[flags]->items.empty())
      reject(
          "is a conjugated or negated view; call resolve_conj() and resolve_neg() before saving "
          "it");

    place(tensor, strides, item(storage, 2, Kind::text).text, item(call, 1, Kind::integer).number);
    keep_strides(tensor, strides);
    if (type_name == float4_pairs) count_halves(tensor);
    require_few_tensors(file_, contents_.tensors.size() + 1);
    contents_.tensors.push_back(std::move(tensor));
  }

  void place(InputTensor& tensor, std::vector<std::int64_t>& strides, std::string_view key,
             std::int64_t first) {
    const auto found = storages_.find(key);
    if (found == storages_.end())
      reject("needs the storage " + in_quotes(key) + ", which the archive lacks");
    const ZipMember& storage = found->second;
    if (storage.is_deflated)
      reject("is compressed, as PyTorch never saves one; load it there and save it again");

    const std::optional<std::int64_t> bits = size_in_bits(*tensor.type, tensor.shape);
    if (!bits) reject("has a shape whose size overflows");
    tensor.size_bytes = *bits / 8;
    total_bytes_ += tensor.size_bytes;
    if ((total_bytes_ - free_growth) / most_growth > file_.size())
      file_.reject(
          "its tensors repeat their storage past the limit of 1 GiB and 100 times the file's size");
    if (tensor.size_bytes == 0) return;

    std::int64_t room = storage.size / tensor.type->size() - 1 - first;
    for (std::size_t axis = 0; axis < tensor.shape.size() && room >= 0; ++axis) {
      const std::int64_t steps = tensor.shape[axis] - 1;
      if (steps == 0) strides[axis] = 0;
      room = steps > 0 && strides[axis] > room / steps ? -1 : room - steps * strides[axis];
    }
    if (room < 0) reject("reaches outside its storage");
    tensor.offset = storage.offset + first * tensor.type->size();
  }

  void keep_strides(InputTensor& tensor, const std::vector<std::int64_t>& strides) {
    const Dims& shape = tensor.shape;
    const bool is_row_major =
        tensor.size_bytes == 0 || is_dense(std::reverse_iterator(shape.end()),
                                           std::reverse_iterator(shape.begin()), strides.rbegin());
    tensor.is_column_major = !is_row_major && is_dense(shape.begin(), shape.end(), strides.begin());
    if (!is_row_major && !tensor.is_column_major) tensor.strides = &strides_->emplace_back(strides);
  }

  /// PyTorch's shape counts bytes there, and ours counts elements.
  void count_halves(InputTensor& tensor) const {
    if (tensor.shape.empty()) tensor.shape.push_back(1);
    std::int64_t& length = tensor.shape[tensor.shape.size() - 1];
    if (tensor.is_column_major || tensor.strides != nullptr || length > file_.size())
      reject("is packed float4 that is not contiguous; call contiguous() before saving it");
    length *= 2;
    tensor.type = &as_stored_in(element_type_of(float4_e2m1fn), /*is_npy=*/false);
  }

  const Source& file_;
  const Storages& storages_;
  std::string name_;  ///< Of the value that is being visited.
  std::shared_ptr<std::deque<Dims>> strides_ = std::make_shared<std::deque<Dims>>();
  Contents contents_{.owner = strides_};
  Json metadata_ = Json::object();
  std::int64_t visits_ = 0;
  std::size_t text_bytes_ = 0;
  std::int64_t total_bytes_ = 0;
};

}  // namespace

bool starts_as_old_pytorch(std::string_view start) {
  return start.starts_with('\x80') &&
         start.find("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") != std::string_view::npos;
}

Contents read_pytorch_pickle(const Source& file, std::string pickle, const Storages& storages) {
  const Pickle data(std::move(pickle), file, is_allowed);
  return Walk(file, storages).contents_of(data.root());
}

Contents read_pytorch(const Source& file) {
  ZipReader reader(file);
  std::optional<ZipMember> pickle;
  Storages storages;
  bool is_big_endian = false;
  for (ZipMember& member : reader.members()) {
    // All are in one folder, whose name is of no account.
    constexpr std::string_view storage_folder = "data/";
    const std::string name = member.name.substr(member.name.find('/') + 1);
    if (name == "byteorder")
      is_big_endian = member.size == 3 && reader.read_text(member, 3) == "big";
    if (name == "data.pkl") pickle = member;
    if (name.starts_with(storage_folder))
      storages.emplace(name.substr(storage_folder.size()), std::move(member));
  }
  if (!pickle)
    file.reject(
        "is a zip archive with no data.pkl, so it is no PyTorch checkpoint; if it is NumPy's, name "
        "it .npz");
  if (pickle->size > most_pickle_bytes)
    file.reject("its pickle passes the limit of 32 MiB; split it into shards");

  Contents contents = read_pytorch_pickle(file, reader.read_text(*pickle, pickle->size), storages);
  for (InputTensor& tensor : contents.tensors) tensor.is_big_endian = is_big_endian;
  return contents;
}

}  // namespace crosscast::formats
