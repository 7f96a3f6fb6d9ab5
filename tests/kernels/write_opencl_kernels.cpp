// Writes the OpenCL kernels of a GPU into a folder, each with its name in the first line.
//
// usage: write_opencl_kernels FOLDER sample|all
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/samples.hpp"

int main(int count, char** arguments) {
  namespace kit = crosscast::kit;
  using namespace crosscast::testing;
  if (count != 3) return 2;
  const std::filesystem::path folder = arguments[1];
  const kit::Target target{.dialect = kit::opencl_dialect({.has_double = true})};

  int written = 0;
  bool is_whole = true;
  const auto write = [&](const std::vector<KernelSample>& samples) {
    for (const auto& [name, source] : samples) {
      std::ofstream file(folder / (std::to_string(written++) + ".cl"));
      is_whole &= (file << "// " << name << '\n' << source).flush().good();
    }
  };
  write(one_of_each_kind(target));
  write(sources_of(target,
                   all_forms({.from = XC_FLOAT32, .to = XC_FLOAT16, .mode = XC_MODE_CHECKED})));
  write(sources_of(target,
                   {{.kind = kit::KernelKey::Kind::misfit, .wide = true, .axes = kit::max_axes}}));
  if (std::string_view(arguments[2]) == "all") {
    write(all_builtins(target));
    write(sources_of(target, all_conversions()));
  }
  return is_whole ? 0 : 1;
}
