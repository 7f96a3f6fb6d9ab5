// Whichever allocation fails, the caller gets a code, and nothing leaks or is taken over.
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "calls.hpp"
#include "faults/heap.hpp"
#include "support/catch.hpp"
#include "support/temporary_directory.hpp"

using namespace crosscast::testing;

namespace {

using Arm = void (*)(std::int64_t allocations);

struct Trial {
  bool has_struck;  ///< False if the call made too few allocations to meet the fault.
  crosscast_status status;
};

/// Makes a call with a fault after `step` allocations. It throws unless the call gives `usual`, or
/// fails cleanly for want of memory. It uses no Catch2, which keeps memory of its own.
Trial try_with_fault(const Call& call, crosscast_status usual, Arm arm, int step) {
  crosscast_error* error = nullptr;
  arm(step);
  const Outcome outcome = call.run(&error);
  const bool has_struck = !heap::is_armed();
  heap::fail_after(-1);

  // A plugin that runs out of memory while it starts is a backend that is unavailable.
  const bool is_for_memory =
      outcome.status == CROSSCAST_OUT_OF_MEMORY || outcome.status == CROSSCAST_UNAVAILABLE;
  const crosscast_status described = error != nullptr ? info_of(error).status : CROSSCAST_OK;
  const bool is_sound = outcome.are_results_sound && described == outcome.status &&
                        (outcome.status == usual || (has_struck && is_for_memory));
  if (!is_sound) {
    throw std::logic_error(call.name + " at allocation " + std::to_string(step) + ": " +
                           (error != nullptr ? info_of(error).message : "no error"));
  }
  crosscast_release(error);
  return {has_struck, outcome.status};
}

/// Each allocation fails alone, and then with all that follow it. Gives how many times that changed
/// the call's status.
int fail_each_allocation(const Call& call, crosscast_status usual) {
  int failures = 0;
  for (const Arm arm : {heap::fail_after, heap::run_out_after}) {
    // Only starting a runtime takes thousands, most of them in loops.
    for (int step = 0;; step += 1 + step / 1000 * 3) {
      const Trial trial = try_with_fault(call, usual, arm, step);
      if (!trial.has_struck) break;
      if (trial.status != usual) ++failures;
    }
  }
  return failures;
}

/// The bytes that `work` leaves behind, once a first run has loaded what stays for good.
template <class Work>
std::int64_t bytes_leaked_by(const Work& work) {
  work();
  const std::int64_t before = heap::live_bytes();
  work();
  return heap::live_bytes() - before;
}

}  // namespace

TEST_CASE("each allocation of each function may fail", "[.faults]") {
  Scene scene;
  int failures = 0;
  for (const Call& call : good_calls(scene)) {
    CAPTURE(call.name);
    REQUIRE(call.run(nullptr).status == CROSSCAST_OK);  // So that a compiler runs only once.
    const std::int64_t leaked = bytes_leaked_by([&] {
      failures += fail_each_allocation(call, CROSSCAST_OK);
      crosscast_stream_wait(scene.stream, nullptr);
    });
    CHECK(leaked == 0);
    CHECK(read_ints(scene.there) == Ints{3, 1, 2, 300});
  }
  CHECK(failures > 500);
  scene.handles.release_all();
  CHECK(scene.fake->live_allocations == 0);
  CHECK(scene.fake->live_plugins == 0);
}

TEST_CASE("a first call may run out of memory, and then work when it is made again", "[.faults]") {
  Scene first;
  const std::vector<Call> calls = good_calls(first);
  for (std::size_t k = 0; k < calls.size(); ++k) {
    if (calls[k].name == "crosscast_reduce_with") continue;  // Each trial could run a compiler.
    // Each trial starts a runtime, so of a call with very many allocations only some are tried.
    for (int step = 0;; step += 1 + step / 100) {
      CAPTURE(calls[k].name, step);
      Scene scene;
      const Call call = good_calls(scene)[k];
      const Trial trial = try_with_fault(call, CROSSCAST_OK, heap::run_out_after, step);
      if (!trial.has_struck) break;
      REQUIRE(call.run(nullptr).status == CROSSCAST_OK);
    }
  }
}

TEST_CASE("memory may run out around a run of the compiler", "[.faults]") {
  Handles handles;
  const crosscast_runtime_options options{
      .struct_size = sizeof options,
      .config_json = R"({"backends": [{"name": "cpu", "options": {"compiler": "false"}}]})"};
  auto* runtime = handles.make<crosscast_runtime>(crosscast_runtime_create, &options);
  auto* cpu = handles.make<crosscast_device>(crosscast_device_find, runtime, "cpu");
  auto* array =
      handles.make<crosscast_array>(crosscast_array_create, cpu, XC_INT32, 0, nullptr, nullptr);
  auto* operand = handles.make<crosscast_expression>(crosscast_expression_array, array);
  auto* same = handles.make<crosscast_function>(
      crosscast_function_create, "int same(int x) { return x; }", 0, nullptr, nullptr);
  auto* value = handles.make<crosscast_expression>(crosscast_expression_call, same, 1, &operand);

  const Call call{"compiling", {}, [&](const Word*, crosscast_error** error) {
                    return crosscast_for_each(value, error);
                  }};
  REQUIRE(call.run(nullptr).status == CROSSCAST_COMPILE_ERROR);
  const TemporaryDirectory scratch;
  const std::string usual_scratch = std::filesystem::temp_directory_path();
  ::setenv("TMPDIR", scratch.path().c_str(), 1);
  int step = 0;
  while (try_with_fault(call, CROSSCAST_COMPILE_ERROR, heap::run_out_after, step).has_struck)
    ++step;
  ::setenv("TMPDIR", usual_scratch.c_str(), 1);
  CHECK(step > 50);
  CHECK(std::filesystem::is_empty(scratch.path()));
}

TEST_CASE("there may be no memory to describe an error", "[.faults]") {
  Scene scene;
  const Call misfit{"a misfit", {}, [&](const Word*, crosscast_error** error) {
                      std::array<std::uint8_t, 4> bytes{};
                      return crosscast_array_read(scene.there, XC_UINT8, 4, &bytes, nullptr, error);
                    }};
  const Call null{"a null", {}, [](const Word*, crosscast_error** error) {
                    return crosscast_stream_wait(nullptr, error);
                  }};
  CHECK(fail_each_allocation(misfit, CROSSCAST_DOES_NOT_FIT) > 3);
  CHECK(fail_each_allocation(null, CROSSCAST_INVALID_ARGUMENT) > 3);
  CHECK(bytes_leaked_by([&] { fail_each_allocation(misfit, CROSSCAST_DOES_NOT_FIT); }) == 0);
}

TEST_CASE("a call takes something over exactly if it succeeds", "[.faults]") {
  Scene scene;
  static int releases;
  releases = 0;
  int successes = 0;
  const auto count_release = [](auto* /*context*/) { ++releases; };
  const auto check = [&](const auto& make) {
    const Call call{"taking over", {}, [&](const Word*, crosscast_error** error) {
                      const crosscast_status status = make(error);
                      if (status == CROSSCAST_OK) ++successes;
                      return status;
                    }};
    CHECK(fail_each_allocation(call, CROSSCAST_OK) > 2);
    CHECK(releases == successes);
  };

  check([&](crosscast_error** error) {
    const crosscast_wrap_options options{
        .struct_size = sizeof options, .flags = CROSSCAST_WRAP_READ_ONLY, .release = count_release};
    crosscast_array* array = nullptr;
    const crosscast_status status = crosscast_array_wrap(
        scene.cpu, &scene.ints, XC_INT32, 1, scene.shape.data(), nullptr, &options, &array, error);
    crosscast_release(array);
    return status;
  });
  scene.tensor.deleter = count_release;
  scene.tensor.flags = crosscast::detail::dlpack::read_only_flag;
  check([&](crosscast_error** error) {
    crosscast_array* array = nullptr;
    const crosscast_status status = crosscast_array_from_dlpack(
        scene.runtime, reinterpret_cast<DLManagedTensorVersioned*>(&scene.tensor), nullptr, &array,
        error);
    crosscast_release(array);
    return status;
  });
  check([&](crosscast_error** error) {
    const crosscast_runtime_options options{.struct_size = sizeof options,
                                            .config_json = scene.config.c_str(),
                                            .log = [](void*, xc_log_level, const char*) {},
                                            .release = count_release};
    crosscast_runtime* runtime = nullptr;
    const crosscast_status status = crosscast_runtime_create(&options, &runtime, error);
    crosscast_release(runtime);
    return status;
  });
  CHECK(successes >= 3);
}
