// What the C functions that native.py calls are made of.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <string>

namespace bench {

/// What each of those functions returns: null, or the message of the error that it met.
template <class Body>
const char* attempt(const Body& body) noexcept {
  thread_local std::string message;
  try {
    body();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

template <class Work>
double seconds_of(std::int64_t calls, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t call = 0; call < calls; ++call) work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bench
