// NVRTC. It checks how it is called, and leaves the compiling to the fake libcuda.
#include <nvrtc.h>

#include <algorithm>
#include <clocale>
#include <span>

#include "image.hpp"
#include "machine.hpp"

using namespace fake_cuda;

namespace {

constexpr int bad_input = NVRTC_ERROR_INVALID_INPUT;

/// Gives the image, with no source yet, that the options ask for.
Image read_options(const Setup& setup, std::span<const char* const> options) {
  Image image{.is_cubin = false, .architecture = 75};
  for (std::string_view option : options) {
    require(option.starts_with('-'), NVRTC_ERROR_INVALID_OPTION, "an option has no dash");
    if (!option.starts_with("--gpu-architecture=") && !option.starts_with("-arch=")) continue;
    option.remove_prefix(option.find('=') + 1);
    image.is_cubin = option.starts_with("sm_");
    const std::string prefix = image.is_cubin ? "sm_" : "compute_";
    const auto known = std::ranges::find_if(setup.nvrtc_architectures, [&](int number) {
      return option == prefix + std::to_string(number);
    });
    if (known == setup.nvrtc_architectures.end()) throw Refusal{NVRTC_ERROR_INVALID_OPTION};
    image.architecture = *known;
  }
  return image;
}

/// As NVRTC 12.0 does, whether or not the source compiles.
void leave_in_c_locale() {
  static const locale_t plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
  ::uselocale(plain);
  std::setlocale(LC_NUMERIC, "C");
}

using Output = std::string Program::*;

nvrtcResult give_size(const char* function, nvrtcProgram handle, Output output, std::size_t* size) {
  return nvrtc_call(function, [&](Machine& machine) {
    give(size, (machine.programs.at(handle).*output).size(), bad_input);
  });
}

nvrtcResult give_bytes(const char* function, nvrtcProgram handle, Output output, char* bytes) {
  return nvrtc_call(function, [&](Machine& machine) {
    require(bytes != nullptr, bad_input, "the buffer is null");
    std::ranges::copy(machine.programs.at(handle).*output, bytes);
  });
}

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult result) {
  switch (result) {
    case NVRTC_SUCCESS:
      return "NVRTC_SUCCESS";
    case NVRTC_ERROR_OUT_OF_MEMORY:
      return "NVRTC_ERROR_OUT_OF_MEMORY";
    case NVRTC_ERROR_INVALID_OPTION:
      return "NVRTC_ERROR_INVALID_OPTION";
    case NVRTC_ERROR_COMPILATION:
      return "NVRTC_ERROR_COMPILATION";
    default:
      return "NVRTC_ERROR unknown";
  }
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  return nvrtc_call(__func__, [&](Machine&) {
    give(major, CUDA_VERSION / 1000, bad_input);
    give(minor, CUDA_VERSION % 1000 / 10, bad_input);
  });
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  return nvrtc_call(__func__, [&](Machine& machine) {
    give(count, machine.setup.nvrtc_architectures.size(), bad_input);
  });
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  return nvrtc_call(__func__, [&](Machine& machine) {
    require(architectures != nullptr, bad_input, "the buffer is null");
    std::ranges::copy(machine.setup.nvrtc_architectures, architectures);
  });
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* handle, const char* source, const char* /*name*/,
                               int header_count, const char* const* /*headers*/,
                               const char* const* /*header_names*/) {
  return nvrtc_call(__func__, [&](Machine& machine) {
    require(source != nullptr, bad_input, "the source is null");
    require(header_count == 0, bad_input, "the fake driver takes no headers");
    give(handle, machine.programs.add({source}), NVRTC_ERROR_INVALID_PROGRAM);
  });
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* handle) {
  const Body destroy = [&](Machine& machine) {
    require(handle != nullptr && machine.programs.objects.erase(*handle) == 1,
            NVRTC_ERROR_INVALID_PROGRAM, "the program was destroyed, or never existed");
  };
  return nvrtc_call(__func__, destroy, destroy);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int option_count, const char* const* options) {
  const auto compile = [&](Machine& machine) {
    leave_in_c_locale();
    Program& program = machine.programs.at(handle);
    Image image = read_options(machine.setup, {options, static_cast<std::size_t>(option_count)});
    image.source = machine.history.sources.emplace_back(program.source);
    if (image.is_cubin) program.cubin = to_bytes(image);
    image.is_cubin = false;
    program.ptx = to_bytes(image);
  };
  return nvrtc_call(__func__, compile, [&](Machine& machine) {
    leave_in_c_locale();
    machine.programs.at(handle).log.insert(0, injected_log);
  });
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram handle, std::size_t* size) {
  return give_size(__func__, handle, &Program::log, size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram handle, char* log) {
  return give_bytes(__func__, handle, &Program::log, log);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram handle, std::size_t* size) {
  return give_size(__func__, handle, &Program::cubin, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram handle, char* cubin) {
  return give_bytes(__func__, handle, &Program::cubin, cubin);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram handle, std::size_t* size) {
  return give_size(__func__, handle, &Program::ptx, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram handle, char* ptx) {
  return give_bytes(__func__, handle, &Program::ptx, ptx);
}
