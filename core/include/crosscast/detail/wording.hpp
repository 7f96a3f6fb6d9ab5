// Messages that name a function or a flag, which Python has another name for.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "crosscast/detail/export.hpp"
#include "crosscast/error.hpp"

namespace crosscast::detail {

/// A text for each interface. Plain strings join it as they are, so users' own words never change:
///
///     name + " is read-only; " + Wording("clone it", "copy it with .to()")
struct Wording {
  Wording(std::string native_text, std::string python_text)
      : native(std::move(native_text)), python(std::move(python_text)) {}
  Wording(const std::string& text) : Wording(text, text) {}
  Wording(const char* text) : Wording(text, text) {}

  friend Wording operator+(const Wording& a, const Wording& b) {
    return {a.native + b.native, a.python + b.python};
  }

  std::string native;  ///< For C++ and the command line.
  std::string python;
};

/// The part of an exception in which the Python module finds its message.
class CROSSCAST_API PythonMessage {
 public:
  explicit PythonMessage(const std::string& text) : text_(std::make_shared<std::string>(text)) {}
  const std::string& text() const noexcept { return *text_; }

 private:
  std::shared_ptr<const std::string> text_;  // Shared, so that copying the exception cannot throw.
};

/// An Error or a ConversionError whose `what` is the native text.
template <class Base = Error>
class Worded : public Base, public PythonMessage {
 public:
  /// `facts` is what `Base` takes before its message.
  template <class Facts>
  Worded(const Facts& facts, const Wording& message)
      : Base(facts, message.native), PythonMessage(message.python) {}
  template <class Facts, class More>
  Worded(const Facts& facts, const More& more, const Wording& message)
      : Base(facts, more, message.native), PythonMessage(message.python) {}
};

/// The remedy for an array that must be dense, aligned or writable.
inline Wording clone_advice(const std::string& object) {
  return {"clone " + object, "copy " + object + ", with .to()"};
}

}  // namespace crosscast::detail
