#include "routing/registry.hpp"

#include <algorithm>
#include <utility>

#include "crosscast/error.hpp"
#include "routing/planner.hpp"

namespace crosscast::detail {

Registry::Registry(const Registry& previous, const Backend& added) : backends_(previous.backends_) {
  for (const Backend* other : backends_) {
    for (const DType dtype : added.dtypes()) {
      const auto same_name = std::ranges::find(other->dtypes(), dtype.name(), &DType::name);
      if (same_name != other->dtypes().end() && *same_name != dtype) {
        throw Error(ErrorCode::unavailable, "the backend " + other->name() +
                                                " has already defined the dtype " +
                                                std::string(dtype.name()) + ", differently");
      }
    }
  }
  backends_.push_back(&added);
}

Registry::~Registry() {
  for (const auto& bucket : buckets_) {
    for (const CachedRoute* cached = bucket.load(); cached != nullptr;) {
      delete std::exchange(cached, cached->next);
    }
  }
}

std::vector<DType> Registry::plugin_dtypes() const {
  std::vector<DType> dtypes;
  for (const Backend* backend : backends_) {
    dtypes.insert(dtypes.end(), backend->dtypes().begin(), backend->dtypes().end());
  }
  return dtypes;
}

/// Two threads may both add the key. They add the same route, so no harm is done.
const Route& Registry::add_route(Bucket& bucket, const RouteKey& key) const {
  auto* added = new CachedRoute{plan_route(backends_, key), bucket.load()};
  while (!bucket.compare_exchange_weak(added->next, added, std::memory_order_acq_rel)) {
  }
  return added->route;
}

}  // namespace crosscast::detail
