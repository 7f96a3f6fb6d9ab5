#pragma once

#include <span>

#include "backend/backend.hpp"
#include "routing/route.hpp"

namespace crosscast::detail {

/// Takes the first of these that exists:
///  1. an entry for the exact key;
///  2. an entry for zero-copy views of the two ends;
///  3. the device's byte copy;
///  4. the chain of entries and transfers that sends the fewest bytes between devices, and of those
///     the quickest. It stops only on the host and on the devices of the two ends.
///
/// The route has no steps if none does.
Route plan_route(std::span<const Backend* const> backends, const RouteKey& key);

}  // namespace crosscast::detail
