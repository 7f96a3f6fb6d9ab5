// A runtime with a device that has memory and no kernels, so that all its work is staged.
#pragma once

#include "crosscast/crosscast.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace crosscast::testing {

struct Declining {
  explicit Declining(const FakeModel& model = {.streams = true}) : fake(model) {}

  Array counting(const Dims& shape) const {
    const Array values = empty(runtime.cpu(), shape, int64);
    values.assign(element_index());
    return values.to(device);
  }
  bool are_equal(const Array& staged, const Expression& on_cpu) const {
    return min(staged.to(runtime.cpu()) == on_cpu).as<bool>();
  }

  FakeBackend fake;
  Runtime runtime = runtime_with({fake.config()});
  Device device = runtime.device("fake");
};

}  // namespace crosscast::testing
