#include "crosscast/dlpack.hpp"

#include "crosscast/detail/dlpack_structures.hpp"
#include "crosscast/native.hpp"
#include "rig.hpp"

using namespace fake_cuda;
namespace dlpack = xc::detail::dlpack;

namespace {

/// Another library, which queues its work on a stream that Crosscast never hears of.
class OtherLibrary {
 public:
  /// Queues the writing of 0 to 99.
  void count_into(const xc::NativeMemory& memory) {
    REQUIRE_CUDA(cuMemcpyAsync(source_, unified(values_.data()), 400, stream_));
    REQUIRE_CUDA(cuMemcpyAsync(unified(memory.handle) + memory.offset, source_, 400, stream_));
  }

 private:
  const std::vector<std::int32_t> values_ = counting(100);
  Application application_;
  CUstream stream_ = application_.create_stream();
  CUdeviceptr source_ = application_.allocate(400);
};

/// Takes in the same memory anew, under a label.
xc::Array imported_as(const xc::Array& array, int device_type, int number) {
  DLManagedTensorVersioned* tensor = xc::to_dlpack(array);
  dlpack::Tensor& fields = reinterpret_cast<dlpack::Versioned*>(tensor)->tensor;
  fields.device_type = device_type;
  fields.device_number = number;
  return xc::from_dlpack(array.device().runtime(), tensor);
}

}  // namespace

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

TEST_CASE("each use of shared memory follows the other library's work, on any stream") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const std::string container = GENERATE("cuda.device", "cuda.managed");
  const bool is_imported = GENERATE(false, true);
  CAPTURE(container, is_imported);
  const xc::Array own = xc::empty(gpu, {100}, xc::int32, container);
  const xc::Array imported = xc::from_dlpack(gpu.runtime(), xc::to_dlpack(own));
  const xc::Array array = is_imported ? imported : own;
  const xc::Array result = xc::empty(gpu, {100}, xc::int32);
  const xc::Plan plan(array, result);
  const xc::ExpressionPlan expression_plan({{result, array + 0}});
  expression_plan.run();

  OtherLibrary other;
  other.count_into(array.native());
  SECTION("a download") { CHECK(is_counting(array)); }
  SECTION("one element") { CHECK(array.get<int>({42}) == 42); }
  SECTION("a reduction") { CHECK(xc::sum(array).as<int>() == 4950); }
  SECTION("a plan") {
    plan.run();
    CHECK(is_counting(result));
  }
  SECTION("a plan of expressions that has run before") {
    expression_plan.run();
    CHECK(is_counting(result));
  }
  SECTION("a write, which must not be overtaken") {
    xc::copy(gpu.runtime().wrap(std::vector<std::int32_t>(100, -1)), array);
    REQUIRE_CUDA(cuCtxSynchronize());
    CHECK(array.get<int>({42}) == -1);
  }
  SECTION("passing it on to a third library") {
    xc::from_dlpack(gpu.runtime(), xc::to_dlpack(array));
    CHECK(queued_work() == 0);
  }
  REQUIRE_CUDA(cuCtxSynchronize());
}

TEST_CASE("the host reads shared pinned and managed memory only once the device has written it") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array array = xc::empty(gpu, {100}, xc::int32, GENERATE("cuda.pinned", "cuda.managed"));
  xc::from_dlpack(gpu.runtime(), xc::to_dlpack(array));
  OtherLibrary other;
  other.count_into(array.native());
  CHECK(array.span<std::int32_t>()[42] == 42);
}

TEST_CASE("memory that was lent goes back to the pool only after the other library's work") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  OtherLibrary other;
  {
    const xc::Array array = xc::empty(gpu, {100}, xc::int32);
    const xc::Array held = xc::from_dlpack(gpu.runtime(), xc::to_dlpack(array));
    other.count_into(array.native());
  }
  CHECK(queued_work() == 0);
}

TEST_CASE("a copy of shared memory on a stream still returns early") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array array = xc::from_dlpack(gpu.runtime(), xc::to_dlpack(counting_on(gpu, 100)));
  const xc::Array result = xc::empty_like(array);
  const xc::Stream stream(gpu);
  Rig::history();
  xc::copy_async(array, result, stream);
  CHECK(calls_to("cuCtxSynchronize") == 0);
  stream.wait();
  CHECK(is_counting(result));
}

TEST_CASE("managed memory is taken under either label") {
  const Rig rig({.gpus = {{}, {}}});
  const xc::Runtime runtime = rig.runtime();
  const xc::Array managed = xc::empty(runtime.device("cuda:1"), {100}, xc::int32, "cuda.managed");
  xc::copy(runtime.wrap(counting(100)), managed);

  const auto [type, number, device] =
      GENERATE(std::tuple(dlpack::cuda, 1, "cuda:1"), std::tuple(dlpack::cuda, 0, "cuda:0"),
               std::tuple(dlpack::cuda_managed, 0, "cuda:1"));
  const xc::Array array = imported_as(managed, type, number);
  CHECK(array.device().name() == device);
  CHECK(array.container() == "cuda.managed");
  CHECK(is_counting(array));
}

TEST_CASE("where the host may not touch managed memory, it is taken as the device's own") {
  const Rig rig({.gpus = {{.has_concurrent_managed_access = false}}});
  const Application application;
  CUdeviceptr address = 0;
  REQUIRE_CUDA(cuMemAllocManaged(&address, 400, CU_MEM_ATTACH_GLOBAL));
  std::ranges::copy(counting(100), static_cast<std::int32_t*>(as_handle(address)));
  {
    const xc::Array wrapped = xc::wrap_native(rig.gpu(), as_handle(address), xc::int32, {100});
    const xc::Array array = imported_as(wrapped, dlpack::cuda_managed, 0);
    CHECK_FALSE(array.is_host_accessible());
    CHECK(is_counting(array));
  }
  REQUIRE_CUDA(cuMemFree(address));
}
