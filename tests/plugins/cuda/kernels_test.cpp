// Compiles kernels as the plugin does, and reads what the compiler made of them.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "compiler.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "kit/kernel_source.hpp"
#include "support/catch.hpp"

namespace crosscast::cuda {
namespace {

using kit::KernelKey;
using Kind = KernelKey::Kind;
using Keys = std::vector<KernelKey>;

constexpr std::array architectures{80, 90};
const kit::Target target{.dialect = kit::cuda_dialect({.has_ptx = true})};

/// The kernel of a kind that takes the widest accesses.
KernelKey packed(Kind kind, xc_dtype from, xc_dtype to, xc_mode mode = XC_MODE_CHECKED) {
  return {kind, from, to, mode, kit::most_lanes(target, kind, from, to)};
}

/// The dense kernel of each conversion that has kernels of its own.
Keys all_conversions() {
  std::set<KernelKey> keys;
  for (const sdk::Format& from : sdk::formats) {
    for (const sdk::Format& to : sdk::formats) {
      if (from.id == to.id && from.kind != XC_KIND_UINT) continue;  // Bits move as integers.
      for (const xc_mode mode : sdk::modes) {
        keys.insert(packed(Kind::dense, from.id, to.id, sdk::canonical_mode(from, to, mode)));
      }
    }
  }
  return {keys.begin(), keys.end()};
}

/// Every kernel that a layout can ask for, for one conversion.
Keys all_forms(const KernelKey& conversion) {
  Keys keys;
  for (const Kind kind : {Kind::dense, Kind::strided, Kind::transposed}) {
    KernelKey key = packed(kind, conversion.from, conversion.to, conversion.mode);
    for (const int lanes : {key.lanes, 1}) {
      for (const bool broadcasts : {false, true}) {
        for (const bool wide : {false, true}) {
          const bool can_broadcast = kind == Kind::dense || (kind == Kind::strided && lanes > 1);
          if ((broadcasts && !can_broadcast) || (wide && kind == Kind::dense)) continue;
          key.lanes = lanes;
          key.broadcasts = broadcasts;
          key.wide = wide;
          keys.push_back(key);
        }
      }
    }
  }
  return keys;
}

int count_of(std::string_view part, std::string_view text) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// `operation` is "ld.global.nc" or "st.global".
bool has_128_bit_access(const std::string& ptx, const std::string& operation) {
  return std::ranges::any_of(
      std::array{".v4.u32", ".v4.b32", ".v4.f32", ".v2.u64", ".v2.b64", ".v2.f64"},
      [&](const char* type) { return count_of(operation + type, ptx) > 0; });
}

/// What is wrong with a kernel's machine code. Empty if nothing is.
std::string fault_in(const KernelKey& key, const Compiler::Output& output) {
  const int functions = count_of("bytes stack frame", output.log);
  if (functions == 0 || output.cubin.empty()) return "no machine code:\n" + output.log;
  if (count_of("warning", output.log) > 0) return output.log;
  if (count_of(" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads", output.log) !=
      functions) {
    return "it uses local memory:\n" + output.log;
  }
  if (key.kind == Kind::dense || key.kind == Kind::strided) {
    const auto fills = [&](xc_dtype side) { return key.lanes * sdk::format_of(side).size() == 16; };
    if (fills(key.from) && !key.broadcasts && !has_128_bit_access(output.ptx, "ld.global.nc")) {
      return "it has no 128-bit load";
    }
    if (fills(key.to) && !has_128_bit_access(output.ptx, "st.global")) {
      return "it has no 128-bit store";
    }
  }
  return {};
}

Compiler::Output compile(const Compiler& compiler, const KernelKey& key) {
  return compiler.compile(kit::kernel_source(target, key), {"--ptxas-options=--verbose"});
}

/// Compiles on every core.
std::vector<std::string> faults_in(const Keys& keys, const Compiler& compiler) {
  std::vector<std::string> faults(keys.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t k = next++; k < keys.size(); k = next++) {
      try {
        faults[k] = fault_in(keys[k], compile(compiler, keys[k]));
      } catch (const sdk::Failure& failure) {
        faults[k] = failure.what();
      }
    }
  };
  std::vector<std::thread> threads(std::max(1U, std::thread::hardware_concurrency()));
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  return faults;
}

void check_kernels(const Keys& keys) {
  for (const int architecture : architectures) {
    const auto faults = faults_in(keys, Compiler::find({NVRTC_LIBRARY}, architecture));
    for (std::size_t k = 0; k < keys.size(); ++k) {
      INFO("sm_" << architecture << ": " << to_string(keys[k]));
      CHECK(faults[k] == std::string());
    }
  }
}

TEST_CASE("every form of kernel compiles cleanly") {
  Keys keys = all_forms({.from = XC_FLOAT32, .to = XC_FLOAT16, .mode = XC_MODE_CHECKED});
  keys.push_back({.kind = Kind::misfit});
  check_kernels(keys);
}

TEST_CASE("each dtype compiles cleanly as a source and as a destination") {
  constexpr std::array kinds{Kind::dense, Kind::dense, Kind::strided, Kind::transposed};
  Keys keys;
  for (std::size_t k = 0; k < sdk::formats.size(); ++k) {
    keys.push_back(packed(kinds[k % kinds.size()], sdk::formats[k].id,
                          sdk::formats[(k + 8) % sdk::formats.size()].id, sdk::modes[k / 4]));
  }
  // The most lanes, with the most work in each.
  keys.push_back(packed(Kind::dense, XC_FLOAT8_E5M2, XC_FLOAT8_E4M3FN, XC_MODE_EXACT));
  keys.push_back(packed(Kind::strided, XC_FLOAT8_E5M2, XC_FLOAT8_E4M3FN, XC_MODE_EXACT));
  check_kernels(keys);
}

TEST_CASE("narrow floats are converted by the hardware that has the instruction") {
  struct Case {
    xc_dtype from;
    xc_dtype to;
    std::string_view instruction;
    int first_architecture;
  };
  const Case use = GENERATE(Case{XC_FLOAT32, XC_FLOAT16, "cvt.rn.f16.f32", 80},
                            Case{XC_FLOAT16, XC_BFLOAT16, "cvt.rn.bf16.f32", 80},
                            Case{XC_FLOAT32, XC_FLOAT8_E4M3FN, "cvt.rn.satfinite.e4m3x2.f32", 89},
                            Case{XC_FLOAT32, XC_FLOAT8_E5M2, "cvt.rn.satfinite.e5m2x2.f32", 89},
                            Case{XC_FLOAT8_E4M3FN, XC_FLOAT32, "cvt.rn.f16x2.e4m3x2", 89});
  for (const int architecture : {80, 89}) {
    INFO("sm_" << architecture << ": " << use.instruction);
    const Compiler compiler = Compiler::find({NVRTC_LIBRARY}, architecture);
    const std::string ptx = compile(compiler, packed(Kind::dense, use.from, use.to)).ptx;
    CHECK((count_of(use.instruction, ptx) > 0) == (architecture >= use.first_architecture));
  }
}

TEST_CASE("the dialect can do without inline PTX") {
  const std::string source = kit::kernel_source({.dialect = kit::cuda_dialect({.has_ptx = false})},
                                                packed(Kind::dense, XC_FLOAT32, XC_FLOAT16));
  CHECK(count_of("asm(", source) == 0);
  CHECK_FALSE(Compiler::find({NVRTC_LIBRARY}, 90).compile(source).cubin.empty());
}

TEST_CASE("every conversion's dense kernel compiles cleanly", "[.][all-conversions]") {
  check_kernels(all_conversions());
}

TEST_CASE("every kernel compiles cleanly", "[.][all-kernels]") {
  for (const KernelKey& conversion : all_conversions()) check_kernels(all_forms(conversion));
}

}  // namespace
}  // namespace crosscast::cuda
