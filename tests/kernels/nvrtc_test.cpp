// Compiles kernels as the CUDA plugin does, and reads what the compiler made of them.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "compiler.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "kernels/samples.hpp"
#include "support/catch.hpp"
#include "support/skip.hpp"

namespace crosscast::testing {
namespace {

using cuda::Compiler;
using kit::KernelKey;
using Kind = KernelKey::Kind;
using Keys = std::vector<KernelKey>;

const kit::Target target{.dialect = kit::cuda_dialect({.has_ptx = true})};

int count_of(std::string_view part, std::string_view text) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

Compiler nvrtc(const char* library, int architecture) {
  if (*library == '\0') skip("NVRTC is not installed; run scripts/install-dependencies test");
  return Compiler::find({library}, architecture);
}

Compiler::Output compile(const Compiler& compiler, const std::string& source) {
  return compiler.compile(source, {"--ptxas-options=--verbose"});
}

std::string ptx_of(const KernelKey& key, int architecture) {
  return nvrtc(NEWEST_NVRTC, architecture).compile(kit::kernel_source(target, key)).ptx;
}

/// What is wrong with a program's machine code. Empty if nothing is.
std::string fault_in(const KernelSample& sample, const Compiler::Output& output) {
  const int functions = count_of("bytes stack frame", output.log);
  if (functions == 0 || output.cubin.empty()) return "no machine code:\n" + output.log;
  if (count_of("warning", output.log) > 0) return output.log;
  if (count_of(" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads", output.log) !=
      functions) {
    return "it uses local memory:\n" + output.log;
  }
  const bool has_doubles =
      count_of("float64", sample.name) + count_of("complex128", sample.name) > 0;
  if (!has_doubles && count_of(".f64", output.ptx) > 0) {
    return "it has a float64 instruction";
  }
  return {};
}

/// Compiles on every core.
void check_kernels(const std::vector<KernelSample>& samples, const char* library,
                   int architecture) {
  const Compiler compiler = nvrtc(library, architecture);
  std::vector<std::string> faults(samples.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t k = next++; k < samples.size(); k = next++) {
      try {
        faults[k] = fault_in(samples[k], compile(compiler, samples[k].source));
      } catch (const sdk::Failure& failure) {
        faults[k] = failure.what();
      }
    }
  };
  std::vector<std::thread> threads(std::max(1U, std::thread::hardware_concurrency()));
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();

  for (std::size_t k = 0; k < samples.size(); ++k) {
    INFO(compiler.identity() << ": " << samples[k].name);
    CHECK(faults[k] == std::string());
  }
}

void check_kernels(const Keys& keys) { check_kernels(sources_of(target, keys), NEWEST_NVRTC, 90); }

/// `operation` is "ld.global.nc" or "st.global".
bool has_128_bit_access(const std::string& ptx, const std::string& operation) {
  return std::ranges::any_of(
      std::array{".v4.u32", ".v4.b32", ".v4.f32", ".v2.u64", ".v2.b64", ".v2.f64"},
      [&](const char* type) { return count_of(operation + type, ptx) > 0; });
}

TEST_CASE("the oldest NVRTC compiles each kind of kernel cleanly") {
  check_kernels(one_of_each_kind(target), OLDEST_NVRTC, GENERATE(75, 80, 89, 90));
}

TEST_CASE("the newest NVRTC compiles each kind of kernel cleanly") {
  check_kernels(one_of_each_kind(target), NEWEST_NVRTC, GENERATE(75, 80, 89, 90, 100, 120));
}

TEST_CASE("every form of copy compiles cleanly") {
  check_kernels(all_forms({.from = XC_FLOAT32, .to = XC_FLOAT16, .mode = XC_MODE_CHECKED}));
}

TEST_CASE("each dtype compiles cleanly as a source and as a destination") {
  constexpr std::array kinds{Kind::dense, Kind::dense, Kind::strided, Kind::transposed};
  Keys keys;
  for (std::size_t k = 0; k < sdk::formats.size(); ++k) {
    keys.push_back(packed_kernel(kinds[k % kinds.size()], sdk::formats[k].id,
                                 sdk::formats[(k + 8) % sdk::formats.size()].id,
                                 sdk::modes[k / 4]));
  }
  // The most lanes, with the most work in each.
  keys.push_back(packed_kernel(Kind::strided, XC_FLOAT8_E5M2, XC_FLOAT8_E4M3FN, XC_MODE_EXACT));
  check_kernels(keys);
}

TEST_CASE("a copy moves 128 bits of its wider side at a time") {
  const Kind kind = GENERATE(Kind::dense, Kind::strided, Kind::transposed);
  KernelKey narrowing = packed_kernel(kind, XC_FLOAT32, XC_FLOAT16);
  KernelKey widening = packed_kernel(kind, XC_UINT8, XC_FLOAT32);
  if (kind == Kind::transposed) narrowing.few_rows = widening.few_columns = 3;
  CHECK(has_128_bit_access(ptx_of(narrowing, 90), "ld.global.nc"));
  CHECK(has_128_bit_access(ptx_of(widening, 90), "st.global"));
}

TEST_CASE("narrow floats convert in pairs, on the hardware that has the instruction") {
  struct Case {
    xc_dtype from;
    xc_dtype to;
    std::string_view instruction;
    int first_architecture;
  };
  const Case use = GENERATE(Case{XC_FLOAT32, XC_FLOAT16, "cvt.rn.f16x2.f32", 80},
                            Case{XC_FLOAT16, XC_BFLOAT16, "cvt.rn.bf16x2.f32", 80},
                            Case{XC_FLOAT32, XC_FLOAT8_E4M3FN, "cvt.rn.satfinite.e4m3x2.f32", 89},
                            Case{XC_FLOAT32, XC_FLOAT8_E5M2, "cvt.rn.satfinite.e5m2x2.f32", 89},
                            Case{XC_FLOAT8_E4M3FN, XC_FLOAT32, "cvt.rn.f16x2.e4m3x2", 89});
  // A strided kernel has no loop for the last few elements.
  const KernelKey key = packed_kernel(Kind::strided, use.from, use.to);
  const int pairs = kit::shape_of(target, key).steps * key.lanes / 2;
  for (const int architecture : {75, 80, 89}) {
    INFO("sm_" << architecture << ": " << use.instruction);
    CHECK(count_of(use.instruction, ptx_of(key, architecture)) ==
          (architecture >= use.first_architecture ? pairs : 0));
  }
}

TEST_CASE("an expression narrows its results in pairs") {
  const KernelSample sample = one_of_each_kind(target).front();
  REQUIRE(sample.name == "an expression");
  // Four pairs in a whole unit, and one instruction in the loop for the end of a row.
  CHECK(count_of("cvt.rn.bf16x2.f32", nvrtc(NEWEST_NVRTC, 80).compile(sample.source).ptx) == 5);
}

TEST_CASE("the dialect can do without inline PTX and warps") {
  const std::vector<KernelSample> samples =
      one_of_each_kind({.dialect = kit::cuda_dialect({.has_ptx = false})});
  for (const KernelSample& sample : samples) CHECK(count_of("asm(", sample.source) == 0);
  check_kernels(samples, NEWEST_NVRTC, 90);
}

TEST_CASE("every conversion's dense kernel compiles cleanly", "[.][all-conversions]") {
  check_kernels(all_conversions());
}

TEST_CASE("every kernel compiles cleanly", "[.][all-kernels]") {
  for (const KernelKey& conversion : all_conversions()) check_kernels(all_forms(conversion));
}

}  // namespace
}  // namespace crosscast::testing
