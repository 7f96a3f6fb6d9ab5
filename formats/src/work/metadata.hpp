// The metadata that a converted file gets.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "work/selection.hpp"

namespace crosscast::formats {

/// For a file that takes a shard's metadata, as in Contents. Where nothing changes, it is
/// the shard's own text, which may be very large. Any other text is put in `kept`.
///
/// A file of a folder leaves its settings to config.json, and says that it is PyTorch's, as loaders
/// expect.
std::string_view metadata_for(const ComponentSelection& selection, const Shard& shard,
                              bool is_in_folder, std::deque<std::string>& kept);

}  // namespace crosscast::formats
