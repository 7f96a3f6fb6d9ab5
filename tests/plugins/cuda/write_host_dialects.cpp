// Writes the source file behind host_dialects.hpp, to the path that it is given.
#include <array>
#include <fstream>
#include <string>
#include <string_view>

#include "embedded/host_ptx.hpp"
#include "kit/kernel_source.hpp"

namespace {

struct Variant {
  std::string_view name;
  int architecture;  ///< As __CUDA_ARCH__ has it.
  bool has_hooks = true;
};

constexpr std::array<Variant, 4> variants{
    {{"without_hooks", 750, false}, {"sm_75", 750}, {"sm_80", 800}, {"sm_90", 900}}};

constexpr std::string_view forget_hooks =
    "#undef XC_HAS_DOUBLE\n#undef XC_HAS_FLOAT16\n#undef XC_HAS_16_BIT_PAIRS\n#undef "
    "XC_HAS_FLOAT8_PAIRS\n";

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  std::ofstream out(arguments[1]);
  out << "#include \"device_on_host.hpp\"\n#include \"host_dialects.hpp\"\n";
  for (const Variant& variant : variants) {
    crosscast::kit::Dialect dialect = crosscast::kit::cuda_dialect();
    dialect.prelude += variant.has_hooks ? crosscast::embedded::host_ptx : forget_hooks;
    out << "namespace " << variant.name << " {\n#define __CUDA_ARCH__ " << variant.architecture
        << '\n'
        << crosscast::kit::scalar_source({.dialect = dialect}) << forget_hooks
        << "#undef __CUDA_ARCH__\n}\n";
  }
  out << "auto crosscast::testing::host_dialects() -> std::vector<HostDialect> {\n  return {";
  for (const Variant& variant : variants) {
    out << "{\"" << variant.name << "\", " << variant.name << "::xc_convert_rounded, "
        << variant.name << "::xc_rounding_draw, " << variant.name << "::xc_convert_pair}, ";
  }
  out << "};\n}\n";
  return out.flush() ? 0 : 1;
}
