#include "kit/program_cache.hpp"

#include "kit/validation.hpp"

namespace crosscast::kit {

template <class Key, class Build>
const Program& ProgramCache::get(std::map<Key, Slot>& slots, Key key, const Build& build) {
  std::unique_lock all(mutex_);
  auto& [stored_key, slot] = *slots.try_emplace(std::move(key)).first;
  all.unlock();

  const std::scoped_lock one(slot.mutex);
  if (!slot.program) slot.program = build(stored_key);
  return *slot.program;
}

const Program& ProgramCache::get(const KernelKey& key) {
  return get(copies_, key, [this](const KernelKey& wanted) {
    return build(to_string(wanted), kernel_source(driver_.target(), wanted));
  });
}

const Program& ProgramCache::get(const char* name, Signature signature,
                                 const std::function<std::string()>& write) {
  signature.add(name);
  return get(computations_, std::move(signature), [&](const Signature&) {
    return build(name, computing_source(driver_.target(), write()));
  });
}

std::unique_ptr<Program> ProgramCache::build(const std::string& name,
                                             const std::string& source) const {
  // Without the compiler in its key, a binary could reach a device that it was not made for.
  const std::string& compiler = driver_.target().compiler_identity;
  const bool uses_disk = !compiler.empty() && disk_.is_usable();
  const std::string identity = compiler + "\n" + source;
  if (const auto binary = uses_disk ? disk_.find(identity) : std::nullopt) {
    try {
      std::unique_ptr<Program> program = non_null(driver_.load(*binary), "Driver::load");
      host_.log(XC_LOG_DEBUG, "loaded the kernel " + name);
      return program;
    } catch (const sdk::Failure& failure) {
      if (failure.status() == XC_DEVICE_LOST) throw;
      host_.log(XC_LOG_INFO, std::string("the driver refused a cached kernel: ") + failure.what());
    }
  }
  CompileResult compiled;
  try {
    compiled = driver_.compile({.source = source, .wants_binary = uses_disk});
  } catch (const sdk::Failure& failure) {
    // The work is then staged, and nothing else would say why.
    if (failure.status() == XC_UNAVAILABLE)
      host_.log(XC_LOG_INFO, "cannot compile the kernel " + name + ": " + failure.what());
    throw;
  }
  std::unique_ptr<Program> program = non_null(std::move(compiled.program), "Driver::compile");
  host_.report_compilation("the kernel " + name);
  if (uses_disk && !compiled.binary.empty()) disk_.store(identity, compiled.binary);
  return program;
}

}  // namespace crosscast::kit
