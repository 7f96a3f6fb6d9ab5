#include "compiler.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <type_traits>

#include "crosscast/sdk/plugin.hpp"
#include "locale_guard.hpp"

namespace crosscast::cuda {
namespace {

namespace fs = std::filesystem;

/// NVRTC opens its second half by a bare name, which some of its builds look for only on the
/// library path. The name also finds a library that is loaded already.
void preload_builtins(const fs::path& nvrtc, const std::string& version) {
  const fs::path builtins = nvrtc.parent_path() / ("libnvrtc-builtins.so." + version);
  ::dlopen(builtins.c_str(), RTLD_NOW | RTLD_LOCAL);
}

std::string without_terminators(std::string text) {
  std::erase(text, '\0');
  return text;
}

}  // namespace

Compiler Compiler::find(const std::vector<std::string>& candidates, int architecture) {
  std::string reasons;
  for (const std::string& candidate : candidates) {
    try {
      return {candidate, architecture};
    } catch (const sdk::Failure& failure) {
      reasons.append(reasons.empty() ? "" : "; ").append(failure.what());
    }
  }
  throw sdk::Failure(
      XC_UNAVAILABLE,
      "kernels are compiled by NVRTC, and there is none to use (" + reasons +
          "); install one that is no newer than the driver: `pip install "
          "nvidia-cuda-nvrtc-cu12` for Python, or a CUDA toolkit, which CUDA_HOME or "
          R"(the option "nvrtc_library" can name)");
}

Compiler::Compiler(const std::string& library, int architecture) : api_{SharedLibrary(library)} {
  // Three warnings would bury a user's error in the log: two of variables that some form of a
  // kernel leaves unused, and CUDA 13's that its own long4 is deprecated.
  options_ = {architecture_option(architecture),
              "--std=c++17",
              "--fmad=false",
              "--ftz=false",
              "--device-as-default-execution-space",
              "--diag-suppress=177,550,1444"};

  int major = 0;
  int minor = 0;
  check(api_.nvrtcVersion(&major, &minor));
  const std::string version = std::to_string(major) + "." + std::to_string(minor);
  preload_builtins(api_.library.file(), version);

  // NVRTC does not tell its patch releases apart, but their sizes do.
  std::error_code ignored;
  identity_ = "NVRTC " + version + " of " +
              std::to_string(fs::file_size(api_.library.file(), ignored)) + " bytes";
  for (const std::string& option : options_) identity_.append(" ").append(option);
}

std::string Compiler::architecture_option(int architecture) const {
  int count = 0;
  check(api_.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(api_.nvrtcGetSupportedArchs(known.data()));
  std::erase_if(known, [architecture](int other) { return other > architecture; });
  if (known.empty()) {
    throw sdk::Failure(XC_UNAVAILABLE, api_.library.file().string() + " is too new for sm_" +
                                           std::to_string(architecture));
  }
  // For a device that NVRTC does not know, the driver finishes compiling an older one's PTX.
  const int nearest = std::ranges::max(known);
  return std::string("--gpu-architecture=") + (nearest == architecture ? "sm_" : "compute_") +
         std::to_string(nearest);
}

Compiler::Output Compiler::compile(const std::string& source,
                                   const std::vector<std::string>& more_options) const {
  const LocaleGuard locale;
  nvrtcProgram program = nullptr;
  check(api_.nvrtcCreateProgram(&program, source.c_str(), "crosscast.cu", 0, nullptr, nullptr));
  const auto destroy = [this](nvrtcProgram handle) { api_.nvrtcDestroyProgram(&handle); };
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, decltype(destroy)> owner(program,
                                                                                      destroy);
  const auto fetch = [&](const auto& get_size, const auto& get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    if (size > 0) check(get(program, bytes.data()));
    return bytes;
  };

  std::vector<const char*> options;
  for (const auto* list : {&options_, &more_options}) {
    for (const std::string& option : *list) options.push_back(option.c_str());
  }
  const nvrtcResult result =
      api_.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::string log =
      without_terminators(fetch(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog));
  check(result, log);
  return {.ptx = without_terminators(fetch(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX)),
          .cubin = fetch(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN),
          .log = std::move(log)};
}

void Compiler::check(nvrtcResult result, const std::string& log) const {
  if (result == NVRTC_SUCCESS) return;
  throw sdk::Failure(result == NVRTC_ERROR_OUT_OF_MEMORY ? XC_OUT_OF_MEMORY : XC_COMPILE_ERROR,
                     api_.library.file().string() + " gave " + api_.nvrtcGetErrorString(result) +
                         (log.empty() ? "" : ":\n") + log);
}

}  // namespace crosscast::cuda
