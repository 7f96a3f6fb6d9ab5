#include "files/pickle.hpp"

#include <algorithm>
#include <utility>

#include "crosscast/formats/printable.hpp"

namespace crosscast::formats {
namespace {

using Kind = PickleValue::Kind;

/// This bounds the time and the memory. A tensor takes some 35.
constexpr int most_opcodes = 2'000'000;
/// Items that calls copy from tuples, which a pickle may use again and again.
constexpr std::size_t most_arguments = 16;

}  // namespace

/// The stack machine of Python's `pickletools`, with the opcodes of protocols 2 to 5 that plain
/// data needs.
class Pickle::Machine {
 public:
  Machine(Pickle& pickle, const Source& file,
          const std::function<bool(std::string_view)>& is_allowed)
      : pickle_(pickle), rest_(pickle.bytes_), file_(file), is_allowed_(is_allowed) {}

  const PickleValue* run() {
    for (int count = 0; count < most_opcodes; ++count) {
      const char opcode = take(1).front();
      if (opcode == '.') return pop();
      if (!push_plain_value(opcode) && !build_container(opcode) && !use_name(opcode) &&
          !manage(opcode)) {
        file_.reject("its pickle has the opcode " + in_quotes({&opcode, 1}) +
                     ", which a checkpoint of tensors does not need");
      }
    }
    file_.reject("its pickle passes the limit of 2,000,000 opcodes; split it into shards");
  }

 private:
  // Each of these four gives false for an opcode that is not of its group.

  bool push_plain_value(char opcode) {
    switch (opcode) {
      case 'N':
        return push({Kind::none});
      case '\x88':
      case '\x89':
        return push({Kind::boolean, opcode == '\x88' ? 1 : 0});
      case 'K':
        return push({Kind::integer, number<std::uint8_t>()});
      case 'M':
        return push({Kind::integer, number<std::uint16_t>()});
      case 'J':
        return push({Kind::integer, number<std::int32_t>()});
      case '\x8a':
        return push_long(take(number<std::uint8_t>()));
      case 'G':
        return push(
            {Kind::real, static_cast<std::int64_t>(__builtin_bswap64(number<std::uint64_t>()))});
      case 'U':
      case '\x8c':
        return push({Kind::text, 0, take(number<std::uint8_t>())});
      case 'T':
      case 'X':
        return push({Kind::text, 0, take(number<std::uint32_t>())});
      default:
        return false;
    }
  }

  bool build_container(char opcode) {
    switch (opcode) {
      case ')':
      case ']':
      case '\x8f':
        return push({Kind::sequence});
      case '}':
        return push({Kind::dictionary});
      case '\x85':
      case '\x86':
      case '\x87':
        return push({Kind::sequence, 0, {}, pop_items(opcode - '\x84')});
      case 't':
        return push({Kind::sequence, 0, {}, pop_to_mark()});
      case 'a':
        return extend(Kind::sequence, pop_items(1));
      case 'e':
      case '\x90':
        return extend(Kind::sequence, pop_to_mark());
      case 's':
        return extend(Kind::dictionary, pop_items(2));
      case 'u':
        return extend(Kind::dictionary, pop_to_mark());
      default:
        return false;
    }
  }

  bool use_name(char opcode) {
    switch (opcode) {
      case 'c': {
        const std::string_view module = line();
        return push_name(module, line());
      }
      case '\x93': {
        const std::string_view name = pop(Kind::text)->text;
        return push_name(pop(Kind::text)->text, name);
      }
      case 'R':
      case '\x81': {
        const PickleValue* arguments = pop(Kind::sequence);
        return push_call(pop(Kind::name)->text, *arguments);
      }
      case 'Q':
        return push({Kind::reference, 0, {}, few_items_of(*pop(Kind::sequence))});
      case 'b':  // The attributes of a state dictionary, which are only its modules' versions.
        pop();
        require(top()->kind == Kind::dictionary);
        return true;
      default:
        return false;
    }
  }

  bool manage(char opcode) {
    switch (opcode) {
      case '\x80':  // The protocol's number.
      case '\x95':  // The length of a frame.
        take(opcode == '\x80' ? 1 : 8);
        return true;
      case '(':
        marks_.push_back(stack_.size());
        return true;
      case 'q':
        return remember(number<std::uint8_t>());
      case 'r':
        return remember(number<std::uint32_t>());
      case '\x94':
        return remember(memo_.size());
      case 'h':
        return recall(number<std::uint8_t>());
      case 'j':
        return recall(number<std::uint32_t>());
      default:
        return false;
    }
  }

  void require(bool is_sound) const {
    if (!is_sound)
      file_.reject("its pickle is damaged before byte " +
                   std::to_string(pickle_.bytes_.size() - rest_.size()));
  }

  std::string_view take(std::size_t length) {
    require(length <= rest_.size());
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

  std::string_view line() {
    const std::string_view text = take(rest_.find('\n'));
    take(1);
    return text;
  }

  template <class Number>
  Number number() {
    Number value;
    take(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
  }

  bool push(PickleValue value) {
    stack_.push_back(&pickle_.values_.emplace_back(std::move(value)));
    return true;
  }

  /// No shape or offset is past 64 bits, so such a number is of no use, and becomes None.
  bool push_long(std::string_view bytes) {
    if (bytes.size() > sizeof(std::int64_t)) return push({Kind::none});
    std::int64_t value = !bytes.empty() && (bytes.back() & 0x80) != 0 ? -1 : 0;
    bytes.copy(reinterpret_cast<char*>(&value), bytes.size());
    return push({Kind::integer, value});
  }

  bool push_name(std::string_view module, std::string_view member) {
    constexpr std::size_t longest = 200;
    const std::string name =
        std::string(module.substr(0, longest)) + '.' + std::string(member.substr(0, longest));
    if (!is_allowed_(name)) {
      file_.reject("its pickle names " + in_quotes(name) +
                   ", which is not allowed, since only tensors and plain data are read; save the "
                   "model's state_dict() alone");
    }
    std::deque<std::string>& names = pickle_.names_;
    const auto known = std::ranges::find(names, name);
    return push({Kind::name, 0, known != names.end() ? *known : names.emplace_back(name)});
  }

  bool push_call(std::string_view name, const PickleValue& arguments) {
    // Its items follow, as those of a plain dictionary do.
    if (name == "collections.OrderedDict" && arguments.items.empty())
      return push({Kind::dictionary});
    return push({Kind::call, 0, name, few_items_of(arguments)});
  }

  const std::vector<const PickleValue*>& few_items_of(const PickleValue& tuple) const {
    require(tuple.items.size() <= most_arguments);
    return tuple.items;
  }

  PickleValue* top() const {
    require(!stack_.empty());
    return stack_.back();
  }

  const PickleValue* pop() {
    const PickleValue* value = top();
    stack_.pop_back();
    return value;
  }

  const PickleValue* pop(Kind kind) {
    require(top()->kind == kind);
    return pop();
  }

  std::vector<const PickleValue*> pop_items(std::size_t count) {
    require(count <= stack_.size());
    std::vector<const PickleValue*> items(stack_.end() - static_cast<std::ptrdiff_t>(count),
                                          stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<const PickleValue*> pop_to_mark() {
    require(!marks_.empty() && marks_.back() <= stack_.size());
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop_items(count);
  }

  bool extend(Kind kind, const std::vector<const PickleValue*>& items) {
    PickleValue& container = *top();
    require(container.kind == kind && (kind != Kind::dictionary || items.size() % 2 == 0));
    container.items.insert(container.items.end(), items.begin(), items.end());
    return true;
  }

  /// Python numbers its entries from zero, without gaps.
  bool remember(std::size_t number) {
    require(number < most_opcodes);
    memo_.resize(std::max(memo_.size(), number + 1));
    memo_[number] = top();
    return true;
  }

  bool recall(std::size_t number) {
    require(number < memo_.size() && memo_[number] != nullptr);
    stack_.push_back(memo_[number]);
    return true;
  }

  Pickle& pickle_;
  std::string_view rest_;
  const Source& file_;
  const std::function<bool(std::string_view)>& is_allowed_;
  std::vector<PickleValue*> stack_;
  std::vector<std::size_t> marks_;
  std::vector<PickleValue*> memo_;
};

Pickle::Pickle(std::string bytes, const Source& file,
               const std::function<bool(std::string_view)>& is_allowed)
    : bytes_(std::move(bytes)), root_(Machine(*this, file, is_allowed).run()) {}

}  // namespace crosscast::formats
