#include "nvrtc_search.hpp"

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace crosscast::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int oldest_major_version = 12;

/// The folders that a variable names, one on each line.
std::vector<fs::path> folders_in(const char* variable) {
  const char* value = ::secure_getenv(variable);
  std::istringstream lines(value != nullptr ? value : "");
  std::vector<fs::path> folders;
  for (std::string line; std::getline(lines, line);) {
    // A relative path would run code from the working directory.
    if (line.starts_with('/')) folders.emplace_back(line);
  }
  return folders;
}

}  // namespace

std::vector<std::string> nvrtc_candidates(int driver_version) {
  std::vector<std::string> candidates;
  for (int major = driver_version / 1000; major >= oldest_major_version; --major) {
    const std::string name = "libnvrtc.so." + std::to_string(major);
    const auto look_under = [&](const std::vector<fs::path>& prefixes) {
      for (const fs::path& prefix : prefixes) {
        for (const fs::path& file : {prefix / "lib64" / name, prefix / "lib" / name}) {
          if (std::error_code ignored; fs::exists(file, ignored)) candidates.push_back(file);
        }
      }
    };
    // The Python package sets this. It comes first, since the library that is loaded first under a
    // name is the one that PyTorch gets too.
    look_under(folders_in("_CROSSCAST_NVRTC_PREFIXES"));
    candidates.push_back(name);
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
      look_under(folders_in(variable));
    }
    look_under({"/usr/local/cuda", "/usr/local/cuda-" + std::to_string(major)});
  }
  return candidates;
}

}  // namespace crosscast::cuda
