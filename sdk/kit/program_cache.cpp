#include "kit/program_cache.hpp"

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

const Program& ProgramCache::get(std::string_view name, std::string program) {
  return get(computations_, std::move(program), [&](const std::string& wanted) {
    return build(std::string(name), computing_source(driver_.target(), wanted));
  });
}

std::unique_ptr<Program> ProgramCache::build(const std::string& name,
                                             const std::string& source) const {
  const std::string identity = driver_.target().compiler + "\n" + source;
  if (const auto binary = disk_.find(identity)) {
    try {
      std::unique_ptr<Program> program = driver_.load(*binary);
      host_.log(XC_LOG_DEBUG, "loaded the kernel " + name);
      return program;
    } catch (const sdk::Failure& failure) {
      if (failure.status() == XC_DEVICE_LOST) throw;
      host_.log(XC_LOG_INFO, std::string("the driver refused a cached kernel: ") + failure.what());
    }
  }
  Driver::Compiled compiled = driver_.compile(source, disk_.is_usable());
  host_.report_compilation("the kernel " + name);
  if (!compiled.binary.empty()) disk_.store(identity, compiled.binary);
  return std::move(compiled.program);
}

}  // namespace crosscast::kit
