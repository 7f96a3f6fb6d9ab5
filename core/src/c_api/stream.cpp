// Streams and events.
#include "crosscast/stream.hpp"

#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/native.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

crosscast_status crosscast_stream_create(crosscast_device* device, crosscast_stream** result,
                                         crosscast_error** error) {
  return produce(result, error, [&] { return Stream(value_of(device, "device").device); });
}

crosscast_status crosscast_stream_wrap(crosscast_device* device, void* queue,
                                       crosscast_stream** result, crosscast_error** error) {
  return produce(result, error, [&] {
    require_pointer(queue, "queue");
    return wrap_native_stream(value_of(device, "device").device, queue);
  });
}

crosscast_status crosscast_stream_copy(crosscast_stream* stream, crosscast_array* source,
                                       crosscast_array* destination,
                                       const crosscast_copy_options* options,
                                       crosscast_error** error) {
  return guard(error, [&] {
    copy_rounded_async(value_of(source, "source"), value_of(destination, "destination"),
                       value_of(stream, "stream"), rounding_of(options), copy_options_of(options));
  });
}

crosscast_status crosscast_stream_wait(crosscast_stream* stream, crosscast_error** error) {
  return guard(error, [&] { value_of(stream, "stream").wait(); });
}

crosscast_status crosscast_stream_record(crosscast_stream* stream, crosscast_event** result,
                                         crosscast_error** error) {
  return produce(result, error, [&] { return value_of(stream, "stream").record(); });
}

crosscast_status crosscast_stream_order_after(crosscast_stream* stream, crosscast_event* event,
                                              crosscast_error** error) {
  return guard(error, [&] { value_of(stream, "stream").order_after(value_of(event, "event")); });
}

crosscast_status crosscast_event_is_reached(crosscast_event* event, int32_t* result,
                                            crosscast_error** error) {
  return guard(error, [&] {
    std::int32_t& is_reached = place_of(result, "result");
    is_reached = value_of(event, "event").is_reached() ? 1 : 0;
  });
}

crosscast_status crosscast_event_wait(crosscast_event* event, crosscast_error** error) {
  return guard(error, [&] { value_of(event, "event").wait(); });
}
