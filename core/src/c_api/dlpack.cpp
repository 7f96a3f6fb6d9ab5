// Arrays to and from other libraries.
#include "crosscast/dlpack.hpp"

#include <utility>

#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/detail/dlpack_structures.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

/// Hides a tensor's deleter for as long as it lives. from_dlpack calls the deleter when it fails,
/// whereas a C call that fails takes nothing over.
template <class Managed>
class HiddenDeleter {
 public:
  explicit HiddenDeleter(void* tensor)
      : managed_(static_cast<Managed*>(tensor)), deleter_(std::exchange(managed_->deleter, {})) {}
  HiddenDeleter(const HiddenDeleter&) = delete;
  HiddenDeleter& operator=(const HiddenDeleter&) = delete;
  ~HiddenDeleter() { managed_->deleter = deleter_; }

 private:
  Managed* managed_;
  void (*deleter_)(Managed* self);
};

/// `Managed` is the layout of `Tensor`.
template <class Managed, class Tensor>
Array import_tensor(crosscast_runtime* runtime, Tensor* tensor, crosscast_stream* producer) {
  require_pointer(tensor, "tensor");
  if (find_header(tensor) != nullptr) throw BadArgument("tensor", "is a handle; pass a tensor");
  const HiddenDeleter<Managed> hidden(tensor);
  return from_dlpack(value_of(runtime, "runtime"), tensor, optional_value_of(producer, "producer"));
}

}  // namespace

crosscast_status crosscast_array_to_dlpack(crosscast_array* array, crosscast_stream* consumer,
                                           DLManagedTensorVersioned** result,
                                           crosscast_error** error) {
  clear(result);
  return guard(error, [&] {
    require_pointer(result, "result");
    *result = to_dlpack(value_of(array, "array"), optional_value_of(consumer, "consumer"));
  });
}

crosscast_status crosscast_array_to_legacy_dlpack(crosscast_array* array,
                                                  crosscast_stream* consumer,
                                                  DLManagedTensor** result,
                                                  crosscast_error** error) {
  clear(result);
  return guard(error, [&] {
    require_pointer(result, "result");
    *result = to_legacy_dlpack(value_of(array, "array"), optional_value_of(consumer, "consumer"));
  });
}

crosscast_status crosscast_array_from_dlpack(crosscast_runtime* runtime,
                                             DLManagedTensorVersioned* tensor,
                                             crosscast_stream* producer, crosscast_array** result,
                                             crosscast_error** error) {
  return produce(result, error, [&] {
    return import_tensor<detail::dlpack::Versioned>(runtime, tensor, producer);
  });
}

crosscast_status crosscast_array_from_legacy_dlpack(crosscast_runtime* runtime,
                                                    DLManagedTensor* tensor,
                                                    crosscast_stream* producer,
                                                    crosscast_array** result,
                                                    crosscast_error** error) {
  return produce(result, error,
                 [&] { return import_tensor<detail::dlpack::Legacy>(runtime, tensor, producer); });
}
