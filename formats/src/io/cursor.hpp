#pragma once

#include <algorithm>
#include <cstdint>
#include <streambuf>
#include <string>
#include <utility>

#include "io/source.hpp"

namespace crosscast::formats {

/// Reads part of a source in order, a block at a time.
class Cursor : public std::streambuf {
 public:
  /// `what` is for the message if a reader wants more than there is: "its header".
  Cursor(const Source& source, std::int64_t start, std::int64_t end, const char* what)
      : source_(source), block_end_(start), end_(end), what_(what) {}

  /// The offset in the source of the next byte.
  std::int64_t position() const { return block_end_ - (egptr() - gptr()); }

  void move_to(std::int64_t offset) {
    const bool is_in_block = offset <= block_end_ && block_end_ - offset <= egptr() - eback();
    if (is_in_block) return setg(eback(), egptr() - (block_end_ - offset), egptr());
    setg(nullptr, nullptr, nullptr);
    block_end_ = offset;
  }

  // Each of these rejects the source if the range ends too soon.

  void skip(std::uint64_t length) { move_to(position() + available(length)); }

  std::string text(std::uint64_t length) {
    std::string bytes(available(length), '\0');
    sgetn(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  /// In little-endian order.
  template <class Number>
  Number number() {
    Number value{};
    sgetn(reinterpret_cast<char*>(&value), available(sizeof(value)));
    return value;
  }

 protected:
  int_type underflow() override {
    constexpr std::int64_t block_size = 1 << 14;
    if (block_end_ >= end_) return traits_type::eof();
    block_ = source_.read_text(block_end_, std::min(block_size, end_ - block_end_));
    block_end_ += std::ssize(block_);
    setg(block_.data(), block_.data(), block_.data() + block_.size());
    return traits_type::to_int_type(block_.front());
  }

 private:
  std::int64_t available(std::uint64_t length) const {
    if (std::cmp_greater(length, end_ - position()))
      source_.reject("is truncated or damaged: " + std::string(what_) + " ends too soon");
    return static_cast<std::int64_t>(length);
  }

  const Source& source_;
  std::string block_;
  std::int64_t block_end_;
  std::int64_t end_;
  const char* what_;
};

}  // namespace crosscast::formats
