#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string_view>
#include <vector>

#include "backend/backend.hpp"
#include "routing/route.hpp"

namespace crosscast::detail {

/// What the running backends have registered, and the routes found through it.
///
/// A registry never gains a backend: starting one makes a new registry, which is how cached routes,
/// misses included, are invalidated. So readers need no lock.
class Registry {
 public:
  Registry() = default;
  /// Adds a backend. Throws Error if one of its names is taken.
  Registry(const Registry& previous, const Backend& added);
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  ~Registry();

  const std::vector<const Backend*>& backends() const { return backends_; }
  std::vector<DType> plugin_dtypes() const;

  /// The best route, which has no steps if there is none. It lives as long as the registry. After
  /// the first call for a key, this neither locks nor allocates.
  const Route& route(const RouteKey& key) const {
    Bucket& bucket = buckets_[key.hash() % buckets_.size()];
    const CachedRoute* cached = bucket.load(std::memory_order_acquire);
    while (cached != nullptr && cached->route.key != key) cached = cached->next;
    return cached != nullptr ? cached->route : add_route(bucket, key);
  }

 private:
  struct CachedRoute {
    Route route;
    const CachedRoute* next;
  };
  using Bucket = std::atomic<const CachedRoute*>;

  const Route& add_route(Bucket& bucket, const RouteKey& key) const;

  std::vector<const Backend*> backends_;
  mutable std::array<Bucket, 1024> buckets_{};
};

}  // namespace crosscast::detail
