// Each argument of each function is spoilt in turn.
#include <array>
#include <cstring>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "calls.hpp"
#include "support/catch.hpp"

using namespace crosscast::testing;

namespace {

template <class T>
Word word_of(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

Call with_argument(Call call, std::size_t position, Word word) {
  call.arguments[position].word = word;
  return call;
}

void check_succeeds(const Call& call) {
  auto* error = reinterpret_cast<crosscast_error*>(1);
  const Outcome outcome = call.run(&error);
  require_ok(outcome.status, error);
  CHECK(outcome.are_results_sound);
  CHECK(error == nullptr);
}

/// With a place for the error, and without one.
void check_is_refused(const Call& call, const std::string& reason) {
  crosscast_error* error = nullptr;
  const Outcome outcome = call.run(&error);
  REQUIRE(outcome.status == CROSSCAST_INVALID_ARGUMENT);
  CHECK(outcome.are_results_sound);
  CHECK(info_of(error).status == CROSSCAST_INVALID_ARGUMENT);
  CHECK_THAT(info_of(error).message, contains(call.name + ": ") && contains(reason));
  crosscast_release(error);
  CHECK(call.run(nullptr).status == CROSSCAST_INVALID_ARGUMENT);
}

struct EveryArgument {
  /// Calls `visit(call, position)` for each argument with one of the roles.
  template <class Visit>
  void for_each(const std::set<Role>& roles, const Visit& visit) const {
    int visited = 0;
    for (const Call& call : calls) {
      for (std::size_t position = 0; position < call.arguments.size(); ++position) {
        if (!roles.contains(call.arguments[position].role)) continue;
        CAPTURE(call.name, position);
        visit(call, position);
        ++visited;
      }
    }
    CHECK(visited > 0);
  }

  /// A handle of a kind other than that of `word`, which is one of the scene's.
  Word other_kind(Word word) const {
    return word == word_of(scene.event) ? word_of(scene.stream) : word_of(scene.event);
  }

  Scene scene;
  std::vector<Call> calls = good_calls(scene);
};

/// Room for any struct, and for a longer one from a later header.
using Fields = std::array<std::size_t, 32>;

Fields fields_of(const Argument& argument) {
  Fields fields{};
  std::memcpy(fields.data(), reinterpret_cast<const void*>(argument.word), argument.struct_size);
  return fields;
}

}  // namespace

TEST_CASE_METHOD(EveryArgument, "every function has a good call") {
  std::set<std::string> declared;
  const std::string start = "crosscast_status ";
  for (const char* file : {C_API_HEADER, FORMATS_HEADER}) {
    std::ifstream header(file);
    for (std::string line; std::getline(header, line);) {
      if (line.starts_with(start)) declared.insert(line.erase(line.find('(')).substr(start.size()));
    }
  }
  std::set<std::string> called{"crosscast_release"};
  for (const Call& call : calls) {
    CAPTURE(call.name);
    check_succeeds(call);
    CHECK(call.run(nullptr).status == CROSSCAST_OK);
    called.insert(call.name);
  }
  CHECK(called == declared);
}

TEST_CASE_METHOD(EveryArgument, "a null is an error, unless the header allows it") {
  for_each(
      {Role::pointer, Role::handle, Role::list_of_handles, Role::options, Role::info, Role::result},
      [](const Call& call, std::size_t position) {
        const Call spoilt = with_argument(call, position, 0);
        if (call.arguments[position].may_be_null) return check_succeeds(spoilt);
        check_is_refused(spoilt, "is null");
      });
}

TEST_CASE_METHOD(EveryArgument, "a handle of the wrong kind is an error, and so is its address") {
  for_each({Role::handle}, [this](const Call& call, std::size_t position) {
    const Word& handle = call.arguments[position].word;
    check_is_refused(with_argument(call, position, other_kind(handle)), "is a crosscast_");
    check_is_refused(with_argument(call, position, word_of(&handle)), "is not a handle");
  });
}

TEST_CASE_METHOD(EveryArgument, "each item of a list is checked, and so is its length") {
  for_each({Role::list_of_handles}, [this](const Call& call, std::size_t position) {
    std::size_t count_position = position;
    while (call.arguments[count_position].role != Role::number) --count_position;
    check_is_refused(with_argument(call, count_position, static_cast<Word>(-1)), "length of -1");

    const auto* first = reinterpret_cast<const Word*>(call.arguments[position].word);
    const std::size_t count = call.arguments[count_position].word;
    for (std::size_t k = 0; k < count; ++k) {
      std::vector<Word> items(first, first + count);
      const Call spoilt = with_argument(call, position, word_of(items.data()));
      items[k] = other_kind(items[k]);
      check_is_refused(spoilt, "[" + std::to_string(k) + "] is a crosscast_");
      items[k] = 0;
      check_is_refused(spoilt, "[" + std::to_string(k) + "] is null");
    }
  });
}

TEST_CASE_METHOD(EveryArgument, "a struct whose size was not set is an error") {
  for_each({Role::options, Role::info}, [](const Call& call, std::size_t position) {
    for (const std::size_t size : {std::size_t{0}, std::size_t{13}, std::size_t{1} << 40}) {
      Fields fields{size};
      check_is_refused(with_argument(call, position, word_of(&fields)), "set it with sizeof");
    }
  });
}

TEST_CASE_METHOD(EveryArgument, "options may come from an older or a newer header") {
  for_each({Role::options}, [](const Call& call, std::size_t position) {
    Fields fields = fields_of(call.arguments[position]);
    const Call changed = with_argument(call, position, word_of(&fields));
    fields.front() = sizeof fields;
    check_succeeds(changed);
    fields.back() = 1;
    check_is_refused(changed, "use a newer library");

    fields.fill(static_cast<std::size_t>(-1));  // None of these may be read.
    fields.front() = sizeof(std::size_t);
    check_succeeds(changed);
  });
}

TEST_CASE_METHOD(EveryArgument, "an info gets the fields that both sides know, and no others") {
  for_each({Role::info}, [](const Call& call, std::size_t position) {
    constexpr std::size_t untouched = 0xDEAD'BEEF'DEAD'BEEF;
    for (const std::size_t size : {2 * sizeof(std::size_t), sizeof(Fields)}) {
      Fields fields;
      fields.fill(untouched);
      fields.front() = size;
      check_succeeds(with_argument(call, position, word_of(&fields)));
      CHECK(fields.front() == size);
      const std::size_t shared = std::min(size, call.arguments[position].struct_size);
      for (std::size_t k = 1; k < fields.size(); ++k) {
        CHECK((fields[k] == untouched) == (k * sizeof(std::size_t) >= shared));
      }
    }
  });
}

TEST_CASE_METHOD(Scene, "a result may go where one of the call's arguments was") {
  std::array arguments{operand, operand};
  REQUIRE(crosscast_expression_apply("add", 2, arguments.data(), 0, arguments.data(), nullptr) ==
          CROSSCAST_OK);
  REQUIRE(crosscast_assign(1, arguments.data(), &scratch, nullptr, nullptr) == CROSSCAST_OK);
  CHECK(read_ints(scratch) == Ints{6, 2, 4, 600});
  crosscast_release(arguments.front());
}

TEST_CASE_METHOD(EveryArgument, "release takes null, and refuses what is no handle") {
  CHECK(crosscast_release(nullptr) == CROSSCAST_OK);
  CHECK(crosscast_release(static_cast<void*>(&scene.there)) == CROSSCAST_INVALID_ARGUMENT);
  CHECK(read_ints(scene.there) == scene.ints);
}
