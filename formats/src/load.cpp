#include <cstring>
#include <utility>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/formats/checkpoint.hpp"
#include "files/elements.hpp"
#include "io/file_error.hpp"
#include "work/convert_tensors.hpp"
#include "work/selection.hpp"

namespace crosscast::formats {
namespace {

class ArraySink final : public Sink {
 public:
  explicit ArraySink(const Array& array)
      : bytes_(array.reshape({array.size()}).reinterpret(uint8)) {}

  void write(std::int64_t offset, std::span<const std::byte> bytes) const override {
    const Array piece = bytes_.offset(offset, std::ssize(bytes));
    if (piece.is_host_accessible()) {
      std::memcpy(piece.mutable_data(), bytes.data(), bytes.size());
    } else {
      copy(piece.device().runtime().wrap(bytes), piece);
    }
  }

 private:
  Array bytes_;
};

}  // namespace

struct Checkpoint::State {
  Device device;
  Mode mode;
  Model model;
  std::vector<std::string> names = {};
  std::map<std::string_view, OutputTensor> tensors = {};

  const OutputTensor& named(std::string_view name) const {
    const auto found = tensors.find(name);
    if (found == tensors.end())
      fail(ErrorCode::invalid_argument, model.path,
           "has no tensor " + in_quotes(name) + "; it has " +
               (names.empty() ? "none" : some_names(names)));
    return found->second;
  }
};

Checkpoint load(const Runtime& runtime, const std::filesystem::path& path,
                const LoadOptions& options) {
  const ConvertOptions choice{.dtype = options.dtype, .raw = options.raw};
  const auto state = std::make_shared<Checkpoint::State>(Checkpoint::State{
      options.device ? *options.device : runtime.default_device(), options.mode,
      open_model(runtime.cpu(), path, {options.input_dtype, looks_through_scales(choice)})});
  for (OutputTensor& tensor : select_tensors(runtime.cpu(), state->model, choice).take_tensors()) {
    tensor.type =
        &as_stored_in(*tensor.type, /*is_npy=*/true);  // An array, too, gives each element a byte.
    if (state->tensors.emplace(tensor.source->name, tensor).second)
      state->names.push_back(tensor.source->name);
  }
  return Checkpoint(state);
}

const std::vector<std::string>& Checkpoint::names() const { return state_->names; }

bool Checkpoint::contains(std::string_view name) const { return state_->tensors.contains(name); }

const Dims& Checkpoint::shape(std::string_view name) const {
  return state_->named(name).source->shape;
}

DType Checkpoint::dtype(std::string_view name) const {
  const OutputTensor& tensor = state_->named(name);
  if (const std::optional<DType> dtype = tensor.type->dtype) return *dtype;
  fail(ErrorCode::invalid_argument, state_->model.path,
       label(*tensor.source) + " is " + std::string(tensor.type->name) +
           ", which no array can hold" +
           (tensor.type->is_convertible() ? "; give a dtype to convert it to" : ""));
}

Array Checkpoint::read(std::string_view name) const {
  const OutputTensor& tensor = state_->named(name);
  const Device cpu = state_->device.runtime().cpu();
  if (tensor.source->quantization != nullptr) require_decodable(cpu, *tensor.source);
  Array array = empty(state_->device, tensor.source->shape, dtype(name));
  ProgressMeter meter({}, 0, state_->model.path);
  if (array.size() > 0) convert_tensors({&tensor, 1}, ArraySink(array), {cpu, state_->mode}, meter);
  state_->model.require_unchanged();
  return array;
}

Metadata Checkpoint::metadata() const { return metadata_of(state_->model); }

const std::vector<std::string>& Checkpoint::warnings() const { return state_->model.warnings; }

}  // namespace crosscast::formats
