#pragma once

/// Marks what Crosscast's shared libraries export. Everything else in them is hidden.
#define CROSSCAST_API __attribute__((visibility("default")))

namespace crosscast::detail {

/// The library's way into the state behind its handles.
struct Access;

}  // namespace crosscast::detail
