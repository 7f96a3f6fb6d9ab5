// Whether a file can fit, found out without taking any space. A reservation that fails may first
// take all that is free, and other programs' writes fail meanwhile.
#pragma once

#include <sys/statvfs.h>

#include <cstdint>
#include <optional>
#include <string>

#include "io/output_path.hpp"

namespace crosscast::formats {

/// The bytes that a new file may take, which `df` shows as available. The blocks that are reserved
/// for root do not count, even for root: they are there to keep the system running. Absent if the
/// file system reports no size, as ramfs and many FUSE mounts do.
std::optional<std::int64_t> free_bytes(const struct statvfs& file_system);

[[noreturn]] void refuse_room(const std::filesystem::path& file, std::int64_t size,
                              const std::string& reason);

/// Throws Error if `size` is above the free space.
void require_free_space(const OutputPath& path, std::int64_t size);
/// For one file, it also throws if that is above the process's limit on a file's size.
void require_room(const OutputPath& path, std::int64_t size);

}  // namespace crosscast::formats
