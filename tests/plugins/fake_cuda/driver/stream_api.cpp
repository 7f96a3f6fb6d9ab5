// The driver's functions for streams and events.
#include <cuda.h>

#include "machine.hpp"

using namespace fake_cuda;

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    require(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE,
            "a flag is unknown");
    give(handle, machine.streams.add(machine.add_stream(flags == CU_STREAM_DEFAULT)));
  });
}

/// It does not wait, and the work stays queued.
CUresult cuStreamDestroy(CUstream handle) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    machine.require_current(machine.streams.at(handle)->context);
    machine.streams.objects.erase(handle);
  });
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  return driver_call(__func__, Role::lookup, [&](Machine& machine) {
    const Context& owner =
        is_default_stream(handle) ? machine.current() : *machine.streams.at(handle)->context;
    give(context, owner.handle);
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    Stream& stream = machine.stream(handle);
    if (&stream == &machine.stream(CU_STREAM_LEGACY)) machine.take_turn(stream);
    stream.end().reach();
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    require(flags == 0, CUDA_ERROR_INVALID_VALUE, "flags are only for a stream under capture");
    machine.take_turn(machine.stream(stream));
    machine.stream(stream).order_after(machine.events.at(event).point);
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    require((flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) == 0,
            CUDA_ERROR_INVALID_VALUE, "the fake driver does not know a flag");
    give(handle, machine.events.add({&machine.current()}));
  });
}

CUresult cuEventDestroy(CUevent handle) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    machine.require_current(machine.events.at(handle).context);
    machine.events.objects.erase(handle);
  });
}

CUresult cuEventRecord(CUevent event_handle, CUstream stream_handle) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    Event& event = machine.events.at(event_handle);
    Stream& stream = machine.stream(stream_handle);
    require(event.context == stream.context, CUDA_ERROR_INVALID_HANDLE,
            "the event and the stream are of different contexts");
    machine.take_turn(stream);
    event.point = stream.end();
  });
}

/// Each answer of "not yet" lets one piece of work run, so that a loop which polls comes to an end.
CUresult cuEventQuery(CUevent handle) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    const Stream::Point& point = machine.events.at(handle).point;
    if (point.is_reached()) return;
    point.stream->step();
    throw Refusal{CUDA_ERROR_NOT_READY};
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    const Event& event = machine.events.at(handle);
    machine.require_current(event.context);
    event.point.reach();
  });
}
