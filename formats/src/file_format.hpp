#pragma once

#include <filesystem>
#include <string_view>

#include "input_file.hpp"

namespace crosscast::formats {

enum class FileFormat { npy, safetensors };

/// By the extension, in any letter case. Throws Error for any other.
FileFormat format_of(const std::filesystem::path& file);

/// Throws Error, saying what the file seems to be instead, unless it starts as the format does.
void require_signature(const InputFile& file, FileFormat format);

}  // namespace crosscast::formats
