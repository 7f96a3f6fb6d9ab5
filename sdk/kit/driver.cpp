// What the optional functions of the driver interface do by default.
#include "crosscast/kit/driver.hpp"

namespace crosscast::kit {
namespace {

class ReachedEvent final : public Event {
 public:
  bool is_reached() override { return true; }
  void wait() override {}
};

[[noreturn]] void refuse_for_lack_of(const std::string& function) {
  throw sdk::Failure(XC_UNAVAILABLE, "this backend cannot do that, since its plugin has no kit::" +
                                         function + "; ask its author to add one");
}

}  // namespace

std::unique_ptr<Event> Queue::record_event() {
  finish();
  return std::make_unique<ReachedEvent>();
}

void Queue::order_after(Event& event) { event.wait(); }

void Queue::copy_from_peer(Driver& /*peer*/, Location /*source*/, Location /*destination*/,
                           std::int64_t /*size*/) {
  refuse_for_lack_of("Queue::copy_from_peer");
}

void* Queue::native_handle() { return nullptr; }

std::unique_ptr<Program> Driver::load(const std::string& /*binary*/) {
  refuse_for_lack_of("Driver::load");
}

std::int64_t Driver::inspect_memory(MemoryKind /*kind*/, void* /*handle*/) {
  refuse_for_lack_of("Driver::inspect_memory");
}

std::unique_ptr<Queue> Driver::wrap_queue(void* /*handle*/) {
  refuse_for_lack_of("Driver::wrap_queue");
}

void* Driver::native_handle(std::string_view /*name*/) {
  refuse_for_lack_of("Driver::native_handle");
}

SharedDevice Platform::open_shared(void* /*queue*/) { refuse_for_lack_of("Platform::open_shared"); }

}  // namespace crosscast::kit
