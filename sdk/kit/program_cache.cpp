#include "kit/program_cache.hpp"

namespace crosscast::kit {

const Program& ProgramCache::get(const KernelKey& key) {
  std::unique_lock all(mutex_);
  Slot& slot = slots_[key];
  all.unlock();

  const std::scoped_lock one(slot.mutex);
  if (!slot.program) slot.program = build(key);
  return *slot.program;
}

std::unique_ptr<Program> ProgramCache::build(const KernelKey& key) const {
  const std::string source = kernel_source(driver_.target(), key);
  const std::string identity = driver_.target().compiler + "\n" + source;
  if (const auto binary = disk_.find(identity)) {
    try {
      std::unique_ptr<Program> program = driver_.load(*binary);
      host_.log(XC_LOG_DEBUG, "loaded the kernel " + to_string(key));
      return program;
    } catch (const sdk::Failure& failure) {
      if (failure.status() == XC_DEVICE_LOST) throw;
      host_.log(XC_LOG_INFO, std::string("the driver refused a cached kernel: ") + failure.what());
    }
  }
  Driver::Compiled compiled = driver_.compile(source, disk_.is_usable());
  host_.log(XC_LOG_INFO, "compiled the kernel " + to_string(key));
  if (!compiled.binary.empty()) disk_.store(identity, compiled.binary);
  return std::move(compiled.program);
}

}  // namespace crosscast::kit
