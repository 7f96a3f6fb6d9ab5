// Folders in which a file's name is a hash of its contents. Programs trust such a name, and share
// the file, so whatever is written there is taken for the original by all of them.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace crosscast::formats {

/// The store that an absolute path lies in, such as "the Hugging Face cache", if its folders are
/// laid out as those of a well-known one are. The file need not exist.
std::optional<std::string_view> store_around(const std::filesystem::path& file);

/// Whether the name is a hash of 128 bits or more, as in "9f86…0a08", "sha256-9f86…0a08.bin" or
/// "9f/86…0a08". This recognises the files of a store of any kind, wherever it has been moved.
bool is_named_by_hash(const std::filesystem::path& file);

}  // namespace crosscast::formats
