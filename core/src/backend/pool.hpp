#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <boost/container/static_vector.hpp>

#include "crosscast/sdk/detail/fork_safety.hpp"

namespace crosscast::detail {

/// Keeps a few idle resources for the next user. Safe to share between threads.
template <class Resource>
class Pool {
 public:
  struct GiveBack {
    Pool* pool = nullptr;
    void operator()(Resource* resource) const { pool->keep(std::unique_ptr<Resource>(resource)); }
  };
  using Lease = std::unique_ptr<Resource, GiveBack>;

  /// Lends an idle resource, or else the one that `make` returns.
  template <class Make>
  Lease lend(const Make& make) {
    std::unique_ptr<Resource> resource = take();
    if (!resource) resource = std::make_unique<Resource>(make());
    return Lease(resource.release(), {this});
  }

  /// Destroys the idle resources, and says whether there were any.
  bool clear() {
    bool any = false;
    while (take()) any = true;
    return any;
  }

 private:
  std::unique_ptr<Resource> take() {
    const sdk::detail::BriefLock lock;
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Resource> resource = std::move(idle_.back());
    idle_.pop_back();
    return resource;
  }

  void keep(std::unique_ptr<Resource> resource) {
    const sdk::detail::BriefLock lock;
    if (idle_.size() < idle_.capacity()) idle_.push_back(std::move(resource));
  }

  boost::container::static_vector<std::unique_ptr<Resource>, 8> idle_;
};

}  // namespace crosscast::detail
