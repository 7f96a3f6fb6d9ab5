#include "crosscast/dlpack.hpp"

#include <memory>
#include <span>

#include "array/foreign.hpp"
#include "crosscast/detail/dlpack_structures.hpp"
#include "crosscast/detail/shared_memory.hpp"
#include "crosscast/detail/wording.hpp"
#include "crosscast/error.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "values/refusal.hpp"

namespace crosscast {
namespace {

namespace dlpack = detail::dlpack;

[[noreturn]] void refuse_exchange(std::string_view action, const detail::Wording& why) {
  detail::refuse(std::string(action) + " by DLPack", why);
}

/// Negative if DLPack has none.
int code_of(DType dtype) {
  return dtype.is_builtin() ? sdk::format_of(dtype.id()).foreign.dlpack_code : -1;
}

/// A tensor, with all that it points to.
template <class Managed>
class Exported {
 public:
  static Managed* make(const Array& array, const std::optional<Stream>& consumer) {
    auto* self = new Exported(array.dtype().lanes() > 1 ? array.as_lanes() : array, consumer);
    self->managed_.context = self;
    self->managed_.deleter = [](Managed* managed) {
      const std::unique_ptr<Exported> owner(static_cast<Exported*>(managed->context));
      owner->wait_for_consumer();
    };
    return &self->managed_;
  }

 private:
  Exported(const Array& array, std::optional<Stream> consumer)
      : array_(array), consumer_(std::move(consumer)), shape_(array.shape()) {
    const DType dtype = array.dtype();
    if (code_of(dtype) < 0)
      refuse_exchange("export", "it has no type " + std::string(dtype.name()));
    const auto [device_type, device_number] = dlpack_device(array);
    void* first = detail::lend_memory(array);
    if (!detail::is_aligned(reinterpret_cast<std::uintptr_t>(first), shape_, array.byte_strides(),
                            dtype.alignment())) {
      refuse_exchange("export",
                      "the elements are misaligned; " + detail::clone_advice("the array first"));
    }
    for (const std::int64_t stride : array.byte_strides())
      strides_.push_back(stride / dtype.size());
    // Several libraries ignore a byte offset, so there is none.
    managed_.tensor = {.data = first,
                       .device_type = device_type,
                       .device_number = device_number,
                       .rank = array.rank(),
                       .type_code = static_cast<std::uint8_t>(code_of(dtype)),
                       .bits = static_cast<std::uint8_t>(dtype.bits()),
                       .lanes = 1,
                       .shape = shape_.data(),
                       .strides = strides_.data()};
  }

  void wait_for_consumer() const noexcept {
    try {
      if (consumer_) consumer_->wait();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // A deleter can tell no one, and work that has failed is over too.
    }
  }

  Array array_;
  std::optional<Stream> consumer_;
  Dims shape_;
  Dims strides_;
  Managed managed_{};
};

template <class Managed>
std::shared_ptr<Managed> take_over(void* tensor) {
  if (tensor == nullptr) refuse_exchange("import", "the tensor is null");
  return {static_cast<Managed*>(tensor), [](Managed* managed) {
            if (managed->deleter != nullptr) managed->deleter(managed);
          }};
}

DType dtype_in(const dlpack::Tensor& tensor) {
  for (const DType dtype : all_dtypes) {
    if (code_of(dtype) == tensor.type_code && dtype.bits() == tensor.bits && tensor.lanes > 0)
      return dtype;
  }
  refuse_exchange("import", "there is no dtype for the type code " +
                                std::to_string(tensor.type_code) + " with " +
                                std::to_string(tensor.bits) + " bits");
}

/// Requires a valid shape, and elements that have whole bytes.
Array view_tensor(const Runtime& runtime, const dlpack::Tensor& tensor, Owner owner,
                  const std::optional<Stream>& producer) {
  const DType dtype = dtype_in(tensor);
  Dims shape = std::span(tensor.shape, tensor.rank);
  Dims strides;
  if (tensor.strides != nullptr) strides = std::span(tensor.strides, tensor.rank);
  if (tensor.lanes > 1) {  // The lanes become a last axis.
    for (std::int64_t& stride : strides) {
      if (__builtin_mul_overflow(stride, tensor.lanes, &stride))
        refuse_exchange("import", "a stride overflows");
    }
    if (tensor.strides != nullptr) strides.push_back(1);
    shape.push_back(tensor.lanes);
  }
  strides = detail::strides_in_bytes(shape, std::move(strides), dtype);
  void* first =
      reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset);

  if (producer) producer->wait();
  if (tensor.device_type == dlpack::cpu || tensor.device_type == dlpack::cuda_host) {
    return runtime.wrap_bytes(first, dtype, shape, strides, std::move(owner));
  }
  if (tensor.device_type != dlpack::cuda && tensor.device_type != dlpack::cuda_managed) {
    refuse_exchange("import", "the device type " + std::to_string(tensor.device_type) +
                                  " is neither the host nor CUDA");
  }
  // DLPack numbers all managed memory 0, wherever it was allocated.
  const bool names_device = tensor.device_type == dlpack::cuda || tensor.device_number != 0;
  return detail::borrow_cuda_memory(
      runtime, names_device ? std::optional(tensor.device_number) : std::nullopt, first, dtype,
      shape,
      {.byte_strides = strides,
       .container = tensor.device_type == dlpack::cuda ? "cuda.device" : "cuda.managed",
       .owner = std::move(owner)});
}

/// Whether a tensor's strides, if it has any, are those of row-major order.
bool is_row_major(const dlpack::Tensor& tensor, const Dims& shape) {
  const Dims expected = detail::contiguous_strides(shape, 1);
  for (int axis = 0; tensor.strides != nullptr && axis < tensor.rank; ++axis) {
    if (shape[axis] > 1 && tensor.strides[axis] != expected[axis]) return element_count(shape) == 0;
  }
  return true;
}

/// A copy with a byte for each element, which is read-only since no write would reach the tensor.
/// The lanes, which PyTorch uses to say that a byte holds two, lengthen the last axis.
Array unpack_tensor(const Runtime& runtime, const dlpack::Tensor& tensor, Owner owner,
                    const std::optional<Stream>& producer) {
  const DType dtype = dtype_in(tensor);
  const Dims stated = std::span(tensor.shape, tensor.rank);
  Dims shape = stated;
  if (shape.empty() && tensor.lanes > 1) shape.push_back(1);
  if (!shape.empty())
    shape[shape.size() - 1] = detail::multiply(shape[shape.size() - 1], tensor.lanes, stated);
  std::int64_t size =
      sdk::detail::divide_up(detail::multiply(element_count(shape), tensor.bits, shape), 8);

  dlpack::Tensor bytes = tensor;
  bytes.type_code = static_cast<std::uint8_t>(code_of(uint8));
  bytes.bits = 8;
  bytes.lanes = static_cast<std::uint16_t>(tensor.lanes * tensor.bits / 8);
  if (tensor.lanes * tensor.bits % 8 != 0) {
    if (!is_row_major(tensor, stated))
      refuse_exchange("import", "packed elements that share their bytes must be contiguous");
    bytes.rank = bytes.lanes = 1;
    bytes.shape = &size;
    bytes.strides = nullptr;
  }
  return unpack(view_tensor(runtime, bytes, std::move(owner), producer), dtype, shape).read_only();
}

Array import_tensor(const Runtime& runtime, const dlpack::Tensor& tensor, std::uint64_t flags,
                    Owner owner, const std::optional<Stream>& producer) {
  if (tensor.rank < 0 || tensor.rank > max_rank || (tensor.rank > 0 && tensor.shape == nullptr)) {
    refuse_exchange("import", "the tensor has no valid shape");
  }
  if (dlpack::is_packed(tensor, flags))
    return unpack_tensor(runtime, tensor, std::move(owner), producer);
  const Array array = view_tensor(runtime, tensor, std::move(owner), producer);
  return (flags & dlpack::read_only_flag) != 0 ? array.read_only() : array;
}

}  // namespace

std::pair<int, int> dlpack_device(const Array& array) {
  const std::string& container = array.container();
  if (container == "host" || container == "mapped_file") return {dlpack::cpu, 0};
  if (container == "cuda.pinned") return {dlpack::cuda_host, 0};
  if (container == "cuda.managed") return {dlpack::cuda_managed, 0};
  if (container != "cuda.device") {
    refuse_exchange("export", "the memory is " + container + "; copy the array to the host first");
  }
  const std::string name = array.device().name();
  return {dlpack::cuda, std::stoi(name.substr(name.rfind(':') + 1))};
}

DLManagedTensorVersioned* to_dlpack(const Array& array, const std::optional<Stream>& consumer) {
  dlpack::Versioned* managed = Exported<dlpack::Versioned>::make(array, consumer);
  managed->flags = array.is_writable() ? 0 : dlpack::read_only_flag;
  if (array.dtype().bits() < 8) managed->flags |= dlpack::padded_flag;
  return reinterpret_cast<DLManagedTensorVersioned*>(managed);
}

DLManagedTensor* to_legacy_dlpack(const Array& array, const std::optional<Stream>& consumer) {
  if (!array.is_writable())
    refuse_exchange("export", "before 1.0 it has no read-only tensors; " +
                                  detail::clone_advice("the array first"));
  if (array.dtype().bits() < 8) {
    refuse_exchange("export", "before 1.1 it cannot say that each " +
                                  std::string(array.dtype().name()) +
                                  " has a byte; pack the array first");
  }
  return reinterpret_cast<DLManagedTensor*>(Exported<dlpack::Legacy>::make(array, consumer));
}

Array from_dlpack(const Runtime& runtime, DLManagedTensorVersioned* tensor,
                  const std::optional<Stream>& producer) {
  const auto managed = take_over<dlpack::Versioned>(tensor);
  if (managed->major != 1) {
    refuse_exchange("import",
                    "the tensor is of version " + std::to_string(managed->major) + ", not 1");
  }
  return import_tensor(runtime, managed->tensor, managed->flags, managed, producer);
}

Array from_dlpack(const Runtime& runtime, DLManagedTensor* tensor,
                  const std::optional<Stream>& producer) {
  const auto managed = take_over<dlpack::Legacy>(tensor);
  return import_tensor(runtime, managed->tensor, /*flags=*/0, managed, producer);
}

}  // namespace crosscast
