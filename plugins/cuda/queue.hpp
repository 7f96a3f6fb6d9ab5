#pragma once

#include <cstdint>
#include <memory>

#include "context.hpp"
#include "crosscast/kit/driver.hpp"

namespace crosscast::cuda {

class Event final : public kit::Event {
 public:
  /// It counts as reached until it is first placed.
  explicit Event(const Context& context);

  /// Puts it behind all that the stream holds now.
  void place(CUstream stream);
  /// Holds back the stream's later work until it is reached.
  void hold_back(CUstream stream);

  bool is_reached() override;
  void wait() override;

 private:
  const Context& context_;
  Context::Owned<CUevent> event_;
};

class Queue final : public kit::Queue {
 public:
  /// A new stream. It takes turns with the legacy default stream, on which an application's work
  /// goes unless it says otherwise, and runs beside every other.
  explicit Queue(const Context& context);
  /// Over an application's stream of this context, or one of the default streams.
  Queue(const Context& context, CUstream stream);

  void upload(const void* source, kit::Location destination, std::int64_t size) override;
  void download(kit::Location source, void* destination, std::int64_t size) override;
  void copy(kit::Location source, kit::Location destination, std::int64_t size) override;
  void copy_from_peer(kit::Driver& peer, kit::Location source, kit::Location destination,
                      std::int64_t size) override;
  void launch(const kit::Launch& launch) override;
  void finish() override;

  std::unique_ptr<kit::Event> record_event() override;
  void order_after(kit::Event& event) override;

  void* native_handle() override { return stream_; }

 private:
  /// Calls a function that queues work, such that the work follows all of this queue's so far.
  template <class Submit>
  void in_order(const Submit& submit);
  void copy_bytes(CUdeviceptr source, CUdeviceptr destination, std::int64_t size);

  const Context& context_;
  Context::Owned<CUstream> owned_;  ///< Null if the stream is the application's.
  CUstream stream_;
  /// Only for CU_STREAM_PER_THREAD, which names another stream on each thread that uses this queue.
  /// It follows the latest work, whichever of them has it.
  std::unique_ptr<Event> latest_;
};

}  // namespace crosscast::cuda
