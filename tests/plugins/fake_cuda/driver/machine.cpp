#include "machine.hpp"

#include <utility>

namespace fake_cuda {

Machine::Machine(Setup given) : setup(std::move(given)) {
  for (int device = 0; device < std::ssize(setup.gpus); ++device) {
    CUcontext handle = contexts.add({.device = device, .is_primary = true});
    primary_contexts.push_back(contexts.at(handle).handle = handle);
  }
}

const Gpu& Machine::gpu(CUdevice device) const {
  require(device >= 0 && device < std::ssize(setup.gpus), CUDA_ERROR_INVALID_DEVICE,
          "there is no such device");
  return setup.gpus[device];
}

Context& Machine::usable(CUcontext handle) {
  Context& context = contexts.at(handle);
  require(context.references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED,
          "the context was released or destroyed");
  return context;
}

Context& Machine::current() {
  require(!context_stack().empty(), CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  return usable(context_stack().back());
}

void Machine::require_current(const Context* owner) {
  require(owner == &current(), CUDA_ERROR_INVALID_CONTEXT,
          "the object belongs to a context other than the current one");
}

void Machine::clear(Context& context) {
  std::string left;
  const auto note = [&left](std::size_t count, const char* what) {
    if (count > 0) left += " " + std::to_string(count) + " " + what + ";";
  };
  const auto holds = [&](const auto& item) { return item.second.context == &context; };
  const auto shares = [&](const auto& item) { return item.second->context == &context; };

  std::size_t work = 0;
  for (const auto& stream : context.streams) {
    work += stream->size();
    stream->drop_work();
  }
  note(work, "queued operations");
  note(std::erase_if(allocations, shares), "allocations");
  note(std::erase_if(streams.objects, shares), "streams");
  note(std::erase_if(events.objects, holds), "events");
  note(std::erase_if(modules.objects, holds), "modules");
  context.streams.clear();
  context.default_streams.clear();
  context.peers.clear();
  for (auto& [handle, other] : contexts.objects) other.peers.erase(&context);
  if (!left.empty()) throw Refusal{CUDA_SUCCESS, "the context ended with" + left};
}

Stream& Machine::stream(CUstream handle) {
  if (is_default_stream(handle)) {
    const bool is_legacy = handle != CU_STREAM_PER_THREAD;
    auto& special =
        current().default_streams[is_legacy ? std::thread::id() : std::this_thread::get_id()];
    if (!special) special = add_stream(/*is_blocking=*/true);
    return *special;
  }
  Stream& created = *streams.at(handle);
  require_current(created.context);
  return created;
}

std::shared_ptr<Stream> Machine::add_stream(bool is_blocking) {
  Context& context = current();
  std::erase_if(context.streams,
                [](const auto& stream) { return stream.use_count() == 1 && stream->size() == 0; });
  return context.streams.emplace_back(std::make_shared<Stream>(context, is_blocking));
}

void Machine::take_turn(Stream& target) {
  Stream& legacy = stream(CU_STREAM_LEGACY);
  if (&target == &legacy) {
    for (const auto& other : target.context->streams) {
      if (other->is_blocking && other.get() != &legacy) legacy.order_after(other->end());
    }
  } else if (target.is_blocking) {
    target.order_after(legacy.end());
  }
}

void Machine::submit(Stream& target, Stream::Work work) {
  take_turn(target);
  target.push(std::move(work));
  target.last_submission = ++submissions;
}

std::shared_ptr<Allocation> Machine::find(CUdeviceptr address) const {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const auto& [start, allocation] = *--after;
  return address - start < allocation->size ? allocation : nullptr;
}

std::size_t Machine::allocated_bytes(int device) const {
  std::size_t total = 0;
  for (const auto& [address, allocation] : allocations) {
    if (allocation->kind == Allocation::Kind::device && allocation->context->device == device) {
      total += allocation->size;
    }
  }
  return total;
}

void Machine::require_health() const {
  if (fatal_error != CUDA_SUCCESS) throw Refusal{fatal_error};
}

}  // namespace fake_cuda
