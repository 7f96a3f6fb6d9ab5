#include "functions/compiler.hpp"

#include "simd/targets.hpp"

#include <dlfcn.h>
#include <hwy/detect_targets.h>

#include <cstdlib>
#include <iterator>
#include <mutex>
#include <sstream>
#include <system_error>

#include "crosscast/sdk/detail/text.hpp"
#include "functions/loop_source.hpp"
#include "functions/subprocess.hpp"

namespace crosscast::cpu {
namespace {

using sdk::detail::BriefLock;
using sdk::detail::words_of;
using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The option is one path, which may hold spaces. $CXX may be several words, as it may for make.
Words compiler_from(const sdk::Host& host) {
  if (const auto option = host.option("compiler")) return {*option};
  const Words words = words_of(sdk::detail::text_or_empty(std::getenv("CXX")));
  return words.empty() ? Words{"c++"} : words;
}

Words flags_for(std::int64_t target) {
  // With -z defs, a name that is declared and never defined is an error here and not when loading.
  std::string flags =
      "-std=c++17 -O3 -shared -fPIC -fvisibility=hidden -fno-exceptions -fsigned-char -fwrapv "
      "-fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math "
      "-Werror=return-type -Wl,-z,defs";
  if (target == HWY_SSE4 || target == HWY_AVX2 || target == HWY_AVX3) flags += " -msse4.2";
  if (target == HWY_AVX2 || target == HWY_AVX3) flags += " -mavx2 -mfma -mbmi -mbmi2";
  if (target == HWY_AVX3) flags += " -mavx512f -mavx512vl -mavx512dq -mavx512bw";
  return words_of(flags);
}

}  // namespace

Outcome FunctionCompiler::run_compiler(const Words& arguments, const PrivateFolder& folder) const {
  try {
    return run_program(compiler_ + arguments, folder, [this] { resources_.stop_if_interrupted(); });
  } catch (const std::system_error& error) {
    throw sdk::Failure(XC_COMPILE_ERROR,
                       std::string("a function that is given as text needs a C++ compiler to run "
                                   "on the CPU, but cannot start ") +
                           error.what() +
                           "; name one in the cpu backend's option \"compiler\" or in $CXX, or "
                           "define the function with CROSSCAST_FUNCTION");
  }
}

FunctionCompiler::FunctionCompiler(const sdk::Host& host, const Resources& resources)
    : host_(host),
      resources_(resources),
      compiler_(compiler_from(host)),
      flags_(flags_for(resources.target)),
      disk_(kit::DiskCache::from_options(host)) {}

xc_host_loop FunctionCompiler::loop_for(const xc_function& function) {
  if (function.host_loop != nullptr) return function.host_loop;
  Slot& slot = [&]() -> Slot& {
    const BriefLock lock;
    return slots_[function.symbol];
  }();
  const std::scoped_lock lock(slot.mutex);
  if (slot.loaded.loop != nullptr) return slot.loaded.loop;
  Loaded built = build(function);
  if (slot.loaded.loop == nullptr) slot.loaded = std::move(built);
  return slot.loaded.loop;
}

FunctionCompiler::Loaded FunctionCompiler::build(const xc_function& function) {
  const std::string name = function.symbol;
  const PrivateFolder folder;
  const std::string source = loop_source(function);
  const std::string key = identity(folder) + source;
  if (const auto binary = disk_.find(key)) {
    try {
      Loaded loaded = load(folder.write("cached.so", *binary));
      host_.log(XC_LOG_DEBUG, "loaded the function " + name);
      return loaded;
    } catch (const sdk::Failure& failure) {
      host_.log(XC_LOG_INFO, std::string("a cached function was refused: ") + failure.what());
    }
  }

  constexpr std::string_view library = "function.so";
  const Outcome outcome = run_compiler(
      flags_ + Words{folder.write("function.cpp", source), "-o", folder.path_of(library)}, folder);
  const std::string binary = folder.read(library);
  if (outcome.has_failed || binary.empty()) {
    throw sdk::Failure(XC_COMPILE_ERROR, '"' + compiler_.front() + "\" could not compile " + name +
                                             ":\n" + outcome.output);
  }
  Loaded loaded = load(folder.path_of(library));
  host_.report_compilation("the function " + name);
  disk_.store(key, binary);
  return loaded;
}

/// All that decides what a source becomes: the command, and the compiler's version and target.
std::string FunctionCompiler::identity(const PrivateFolder& folder) {
  if (const BriefLock lock; !identity_.empty()) return identity_;
  std::string text = run_compiler({"-v"}, folder).output;
  for (const std::string& word : compiler_ + flags_) text += word + "\n";
  const BriefLock lock;
  return identity_ = text;
}

FunctionCompiler::Loaded FunctionCompiler::load(const std::string& path) {
  const sdk::detail::LoadLock lock;
  Loaded loaded;
  loaded.library.reset(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (!loaded.library) {
    throw sdk::Failure(XC_COMPILE_ERROR,
                       std::string("cannot load a compiled function: ") + ::dlerror() +
                           "; if no program may run from that folder, name another in $TMPDIR");
  }
  loaded.loop = reinterpret_cast<xc_host_loop>(::dlsym(loaded.library.get(), loop_symbol));
  if (loaded.loop == nullptr) {
    throw sdk::Failure(XC_COMPILE_ERROR, std::string("a compiled function lacks ") + loop_symbol);
  }
  return loaded;
}

void FunctionCompiler::Unload::operator()(void* library) const { ::dlclose(library); }

}  // namespace crosscast::cpu
