// Messages that name a function or an option, which each interface has its own name for.
#pragma once

#include <exception>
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
  Wording(std::string native_text, std::string python_text, std::string command_text)
      : native(std::move(native_text)),
        python(std::move(python_text)),
        command(std::move(command_text)) {}
  Wording(const std::string& native_text, std::string python_text)
      : Wording(native_text, std::move(python_text), native_text) {}
  Wording(const std::string& text) : Wording(text, text) {}
  Wording(const char* text) : Wording(text, text) {}

  friend Wording operator+(const Wording& a, const Wording& b) {
    return {a.native + b.native, a.python + b.python, a.command + b.command};
  }

  std::string native;  ///< For C++ and C.
  std::string python;
  std::string command;  ///< For the command line.
};

/// One of the three texts of a Wording.
using Interface = std::string Wording::*;

/// The part of an exception in which the other interfaces find their messages.
class CROSSCAST_API HasWording {
 public:
  explicit HasWording(const Wording& wording) : wording_(std::make_shared<Wording>(wording)) {}
  const Wording& wording() const noexcept { return *wording_; }

 private:
  std::shared_ptr<const Wording> wording_;  // Shared, so that copying the exception cannot throw.
};

/// An Error or a ConversionError whose `what` is the native text.
template <class Base = Error>
class Worded : public Base, public HasWording {
 public:
  /// `facts` is what `Base` takes before its message.
  template <class Facts>
  Worded(const Facts& facts, const Wording& message)
      : Base(facts, message.native), HasWording(message) {}
  template <class Facts, class More>
  Worded(const Facts& facts, const More& more, const Wording& message)
      : Base(facts, more, message.native), HasWording(message) {}
};

/// It lasts as long as the exception.
inline const char* message_for(Interface interface, const std::exception& error) noexcept {
  const auto* worded = dynamic_cast<const HasWording*>(&error);
  return worded != nullptr ? (worded->wording().*interface).c_str() : error.what();
}

/// The remedy for an array that must be dense, aligned or writable.
inline Wording clone_advice(const std::string& object) {
  return {"clone " + object, "copy " + object + ", with .to()"};
}

}  // namespace crosscast::detail
