// The structs are the library's own statement of DLPack. tests/python holds that statement against
// NumPy's.
#include "crosscast/dlpack.hpp"

#include <array>
#include <memory>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "crosscast/detail/dlpack_structures.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"

namespace xc = crosscast;
namespace dlpack = xc::detail::dlpack;

namespace {

dlpack::Versioned& inside(DLManagedTensorVersioned* tensor) {
  return *reinterpret_cast<dlpack::Versioned*>(tensor);
}

/// Another library's tensor: six int16 in two rows.
struct Foreign {
  std::array<std::int16_t, 7> values{-1, 0, 1, 2, 3, 4, 5};
  std::array<std::int64_t, 2> shape{2, 3};
  int deletions = 0;
  dlpack::Versioned managed{
      .context = this,
      .deleter = [](dlpack::Versioned* self) { ++static_cast<Foreign*>(self->context)->deletions; },
      .tensor = {.data = values.data(),
                 .device_type = dlpack::cpu,
                 .rank = 2,
                 .type_code = 0,
                 .bits = 16,
                 .lanes = 1,
                 .shape = shape.data(),
                 .byte_offset = 2}};

  xc::Array import() {
    return xc::from_dlpack(xc::Runtime(), reinterpret_cast<DLManagedTensorVersioned*>(&managed));
  }
};

}  // namespace

TEST_CASE("every dtype and view passes through DLPack without a copy") {
  const xc::Runtime runtime;
  for (const xc::DType dtype : xc::builtin_dtypes) {
    const xc::Array whole = xc::from_values(runtime.cpu(), {{0, 1, 1}, {1, 0, 0}}, dtype);
    for (const xc::Array& view :
         {whole, whole.transpose().slice(0, {.step = -2}), whole[1][0], whole.slice(0, {0, 0})}) {
      for (const xc::Array& back : {xc::from_dlpack(runtime, xc::to_dlpack(view)),
                                    xc::from_dlpack(runtime, xc::to_legacy_dlpack(view))}) {
        CHECK((back.dtype() == dtype && back.shape() == view.shape() && back.is_writable()));
        CHECK(back.to_vector<int>() == view.to_vector<int>());
        if (view.size() > 0) CHECK(back.data() == view.data());
      }
    }
  }
}

TEST_CASE("an exported tensor keeps its memory until its deleter runs") {
  auto values = std::make_shared<std::vector<float>>(4);
  const std::weak_ptr<void> watch = values;
  dlpack::Versioned& tensor = inside(xc::to_dlpack(xc::Runtime().wrap(*values, values)));
  values.reset();
  CHECK_FALSE(watch.expired());
  tensor.deleter(&tensor);
  CHECK(watch.expired());
}

TEST_CASE("read-only arrays stay so, and cannot be legacy tensors") {
  const xc::Runtime runtime;
  const xc::Array array = xc::zeros(runtime.cpu(), {3}, xc::int8).read_only();
  CHECK_FALSE(xc::from_dlpack(runtime, xc::to_dlpack(array)).is_writable());
  CHECK_ERROR(invalid_argument, "read-only", xc::to_legacy_dlpack(array));
}

TEST_CASE("what DLPack cannot describe is refused") {
  const xc::testing::FakeBackend fake;
  const xc::Runtime runtime(xc::Config{.backends = {{fake.config()}}});
  CHECK_ERROR(invalid_argument, "to the host first",
              xc::to_dlpack(xc::empty(runtime.device("fake"), {3}, xc::int8)));
  std::array<std::int32_t, 4> words{};
  CHECK_ERROR(invalid_argument, "misaligned",
              xc::to_dlpack(runtime.wrap_bytes(words.data(), xc::int32, {2}, {5})));
}

TEST_CASE("an imported tensor is deleted once, after its last view") {
  Foreign foreign;
  {
    const xc::Array row = foreign.import()[1];
    CHECK(row.to_vector<int>() == std::vector({3, 4, 5}));
    CHECK(foreign.deletions == 0);
  }
  CHECK(foreign.deletions == 1);
}

TEST_CASE("a tensor's lanes become a last axis") {
  Foreign foreign;
  foreign.managed.tensor.rank = 1;
  foreign.managed.tensor.lanes = 3;
  CHECK(foreign.import().shape() == xc::Dims{2, 3});
}

TEST_CASE("a tensor that is refused is deleted too") {
  Foreign foreign;
  dlpack::Tensor& tensor = foreign.managed.tensor;
  tensor.device_type = 7;
  CHECK_ERROR(invalid_argument, "device type 7", foreign.import());
  tensor.type_code = 5;
  CHECK_ERROR(invalid_argument, "type code 5", foreign.import());
  tensor.rank = -1;
  CHECK_ERROR(invalid_argument, "no valid shape", foreign.import());
  foreign.managed.major = 2;
  CHECK_ERROR(invalid_argument, "version 2", foreign.import());
  CHECK(foreign.deletions == 4);
}

TEST_CASE("elements of fewer than 8 bits import from the packed form and the padded one",
          "[dlpack]") {
  const xc::Runtime runtime;
  std::array<std::uint8_t, 6> bytes{0x21, 0xF3, 0x05, 0x06, 0x07, 0x08};
  std::array<std::int64_t, 2> shape{2, 3};
  std::array<std::int64_t, 2> strides{1, 2};
  dlpack::Versioned managed{.tensor = {.data = bytes.data(),
                                       .device_type = dlpack::cpu,
                                       .rank = 2,
                                       .type_code = 0,
                                       .bits = 4,
                                       .lanes = 1,
                                       .shape = shape.data()}};
  const auto import = [&] {
    return xc::from_dlpack(runtime, reinterpret_cast<DLManagedTensorVersioned*>(&managed));
  };

  CHECK(import().to_vector<int>() == std::vector{1, 2, 3, -1, 5, 0});
  CHECK_FALSE(import().is_writable());
  managed.tensor.strides = strides.data();
  CHECK_ERROR(invalid_argument, "must be contiguous", import());
  managed.tensor.lanes = 2;
  CHECK(import()[1].to_vector<int>() == std::vector{3, -1, 6, 0, -8, 0});

  managed.tensor.lanes = 1;
  managed.flags = dlpack::padded_flag;
  const xc::Array padded = import();
  CHECK(padded.to_vector<int>() == std::vector{1, 5, 7, 3, 6, -8});
  CHECK(xc::from_dlpack(runtime, xc::to_dlpack(padded)).data() == bytes.data());
  CHECK_ERROR(invalid_argument, "pack the array first", xc::to_legacy_dlpack(padded));
}
