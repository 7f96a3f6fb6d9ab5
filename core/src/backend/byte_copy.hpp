#pragma once

#include "crosscast/abi_byte_copy.h"

namespace crosscast::detail {

/// A plugin's byte copy as a copy entry for contiguous uint8, so that it is queued, counted and
/// declined as any entry is. It is for no container in particular. The table must outlive it.
xc_copy_entry as_copy_entry(xc_byte_copy& table);

}  // namespace crosscast::detail
