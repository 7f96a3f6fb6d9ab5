#include "crosscast/dlpack.hpp"

#include "rig.hpp"

using namespace fake_cuda;

TEST_CASE("each kind of CUDA memory passes through DLPack as it is") {
  const Rig rig({.gpus = {{}, {}}});
  const xc::Runtime runtime = rig.runtime();
  const auto [container, type, number] =
      GENERATE(std::tuple("cuda.device", 2, 1), std::tuple("cuda.pinned", 3, 0),
               std::tuple("cuda.managed", 13, 0));
  const xc::Array array = xc::empty(runtime.device("cuda:1"), {100}, xc::int32, container);
  CHECK(xc::dlpack_device(array) == std::pair(type, number));

  const xc::Array back = xc::from_dlpack(runtime, xc::to_dlpack(array.offset(0, 100)));
  xc::copy(runtime.wrap(counting(100)), back);
  CHECK(is_counting(array));
}

TEST_CASE("DLPack waits for the other library's stream, on the way in and before memory goes") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array source = counting_on(gpu, 100);
  const xc::Array array = xc::zeros(gpu, {100}, xc::int32);
  Application application;
  CUstream own = application.create_stream();
  const xc::Stream stream = xc::wrap_native_stream(gpu, own);
  const auto write_later = [&](const xc::Array& destination) {
    const auto address = [](const xc::Array& a) {
      return reinterpret_cast<CUdeviceptr>(a.native().handle);
    };
    REQUIRE_CUDA(cuMemcpyAsync(address(destination), address(source), 400, own));
  };

  write_later(array);
  CHECK(is_counting(xc::from_dlpack(gpu.runtime(), xc::to_dlpack(array), stream)));

  array.fill(0);
  DLManagedTensorVersioned* lent = xc::to_dlpack(array, stream);
  write_later(array);
  xc::from_dlpack(gpu.runtime(), lent);  // As good a way as any to call its deleter.
  CHECK(is_counting(array));
}
