#include "backend/sink.hpp"

#include <new>

#include "crosscast/detail/interruptible.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

struct Meaning {
  ErrorCode code;
  const char* text;
};

Meaning meaning_of(xc_status status) {
  switch (status) {
    case XC_OUT_OF_MEMORY:
      return {ErrorCode::out_of_memory, "out of memory"};
    case XC_DEVICE_LOST:
      return {ErrorCode::device_lost, "the device is lost"};
    case XC_INVALID_ARGUMENT:
      return {ErrorCode::invalid_argument, "invalid argument"};
    case XC_COMPILE_ERROR:
      return {ErrorCode::compile, "a kernel did not compile"};
    case XC_UNAVAILABLE:
      return {ErrorCode::unavailable, "not available"};
    default:
      return {ErrorCode::backend, "the plugin failed without giving a reason"};
  }
}

}  // namespace

void Sink::fail(xc_status status, std::string_view who, std::string_view action) const {
  Interruptible::rethrow_interruption();
  throw Error(meaning_of(status).code,
              std::string(who) + ": cannot " + std::string(action) + ": " + reason(status));
}

std::string Sink::reason(xc_status status) const {
  return text_.empty() ? meaning_of(status).text : text_;
}

void Sink::append(xc_sink* sink, const char* message) noexcept {
  if (message == nullptr) return;
  std::string& text = static_cast<Sink*>(sink)->text_;
  try {
    text.append(text.empty() ? "" : "; ").append(message);
  } catch (const std::bad_alloc&) {
    text.clear();  // The status alone must do.
  }
}

}  // namespace crosscast::detail
