// What Python and the command line need of a conversion: warnings in their own words, and a
// folder's shards shared among processes that see the same files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "crosscast/detail/wording.hpp"
#include "crosscast/formats/convert_file.hpp"

namespace crosscast::detail {

/// Must see that `convert_shard` has run for each number below `count`, and may throw.
using ShardWriter = std::function<void(const std::filesystem::path& draft, std::int64_t count)>;

/// As `convert_file`. With `write_shards`, the output is a folder, whose shards are left to that.
CROSSCAST_API formats::ConvertSummary convert_for(Interface interface, const Runtime& runtime,
                                                  const std::filesystem::path& input,
                                                  const std::filesystem::path& output,
                                                  const formats::ConvertOptions& options,
                                                  const ShardWriter& write_shards = {});

/// Takes the same paths and options. The shard appears whole or not at all, so it may be tried
/// again.
CROSSCAST_API void convert_shard(const Runtime& runtime, const std::filesystem::path& input,
                                 const std::filesystem::path& output,
                                 const formats::ConvertOptions& options,
                                 const std::filesystem::path& draft, std::int64_t number);

}  // namespace crosscast::detail
