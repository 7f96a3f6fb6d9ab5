#include <algorithm>
#include <deque>
#include <utility>

#include "crosscast/copy.hpp"
#include "crosscast/formats/checkpoint.hpp"
#include "files/elements.hpp"
#include "io/file_error.hpp"
#include "model/recognition.hpp"
#include "work/tensor_file.hpp"

namespace crosscast::formats {
namespace {

/// An array's elements in row-major order. Its path is that of the file that they are for.
class ArraySource final : public Source {
 public:
  ArraySource(const Array& array, const std::filesystem::path& path) : array_(array), path_(path) {}

  const std::filesystem::path& path() const override { return path_; }
  std::int64_t size() const override { return array_.size_bytes(); }

  void read(std::int64_t offset, std::span<std::byte> bytes) const override {
    const std::int64_t size = array_.dtype().size();
    for_each_tile(array_.shape(), offset / size, std::ssize(bytes) / size,
                  [&](const Dims& corner, const Dims& extents) {
                    Array tile = array_;
                    for (int axis = 0; axis < tile.rank(); ++axis)
                      tile = tile.slice(axis, {corner[axis], corner[axis] + extents[axis]});
                    copy(tile,
                         tile.device().runtime().wrap_bytes(bytes.data(), tile.dtype(), extents));
                    bytes = bytes.subspan(tile.size_bytes());
                  });
  }

 private:
  Array array_;
  const std::filesystem::path& path_;
};

bool is_utf8(std::string_view text) {
  try {
    Json(text).dump();
    return true;
  } catch (const Json::type_error&) {
    return false;
  }
}

void check_request(const std::filesystem::path& path, const FileFormat& format,
                   const NamedArrays& arrays, const Metadata& metadata) {
  const auto refuse = [&](const std::string& cause) {
    fail(ErrorCode::invalid_argument, path, cause);
  };
  if (format.has_one_tensor && arrays.size() != 1)
    refuse("holds exactly one array, and not " + std::to_string(arrays.size()) +
           "; write a .npz or .safetensors file");
  if (!format.is_safetensors() && !metadata.empty())
    refuse("cannot hold metadata; write a .safetensors file");
  if (arrays.size() > most_tensors)
    refuse("cannot hold more than the limit of " + std::to_string(most_tensors) + " tensors");

  std::vector<std::string_view> names;
  names.reserve(arrays.size());
  for (const auto& [name, array] : arrays) names.emplace_back(name);
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
    refuse("cannot hold two arrays named " + in_quotes(*twice));
  const auto require_text = [&](std::string_view text) {
    if (!is_utf8(text)) refuse("cannot hold " + in_quotes(text) + ", which is not UTF-8");
  };
  std::ranges::for_each(names, require_text);
  for (const auto& [key, value] : metadata) {
    require_text(key);
    require_text(value);
  }
}

/// A cast would part codes from the meaning that their scales give them.
void refuse_codes(const Device& cpu, const std::filesystem::path& path,
                  const std::deque<InputTensor>& inputs) {
  Component component;
  component.shards.emplace_back().contents.tensors.assign(inputs.begin(), inputs.end());
  if (may_be_quantized(component)) find_quantized(cpu, component, Json());
  if (component.quantized.empty()) return;
  fail(ErrorCode::invalid_argument, path,
       label(component.quantized.front()) + " is codes with scales, which " + option("dtype") +
           " would spoil; give that to load instead, which dequantises");
}

}  // namespace

void save(const std::filesystem::path& path, const NamedArrays& arrays,
          const SaveOptions& options) {
  const OutputPath output = resolve_output(path);
  const FileFormat& format = output_format(path);
  check_request(path, format, arrays, options.metadata);

  std::deque<ArraySource> sources;
  std::deque<InputTensor> inputs;
  std::vector<OutputTensor> tensors;
  for (const auto& [name, given] : arrays) {
    const Array array = given.as_lanes();
    const InputTensor& input =
        inputs.emplace_back(InputTensor{.name = name,
                                        .type = &element_type_of(array.dtype()),
                                        .shape = array.shape(),
                                        .size_bytes = array.size_bytes(),
                                        .source = &sources.emplace_back(array, path)});
    const bool converts = input.type->is_ordinary_float() || format.has_one_tensor;
    tensors.push_back(
        {&input, options.dtype && converts ? &element_type_of(*options.dtype) : input.type});
  }
  const Device cpu =
      (arrays.empty() ? Runtime(Config()) : arrays.front().second.device().runtime()).cpu();
  if (options.dtype) refuse_codes(cpu, path, inputs);
  fit_to_format(cpu, tensors, format, /*is_raw=*/false);

  const std::string metadata = options.metadata.empty() ? "" : Json(options.metadata).dump();
  const TensorFile file(format, std::move(tensors), 0, metadata, path);
  ProgressMeter meter(options.on_progress, file.input_bytes(), path);
  file.write(output, {cpu, options.mode}, meter, [] {});
}

}  // namespace crosscast::formats
