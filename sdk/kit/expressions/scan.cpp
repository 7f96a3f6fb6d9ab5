#include "kit/expressions/scan.hpp"

#include <algorithm>
#include <array>

#include "embedded/group_scan.hpp"
#include "embedded/scan.hpp"
#include "kit/division.hpp"
#include "kit/expressions/source.hpp"
#include "kit/kernel_source.hpp"

namespace crosscast::kit {
namespace {

/// XcScan.
struct Parameters {
  std::int64_t source_offset;
  std::int64_t destination_offset;
  std::int64_t count;
  std::int64_t is_exclusive;
};

struct Shape {
  Shape(const Target& target, xc_dtype dtype)
      : size(size_of(dtype)),
        group_size(group_size_for(target, 4 * size)),
        // On a GPU it is odd, so that work items keep to separate banks of local memory.
        run(target.is_serial ? 8 : std::clamp((60 / size - 1) | 1, 3, 15)),
        tile(target.is_serial ? 1 << 13 : group_size * run) {}

  int size;
  int group_size;
  int run;   ///< The elements that a work item combines one after another.
  int tile;  ///< The elements of a group.
};

}  // namespace

std::string scan_source(const Target& target, const xc_scan& scan) {
  const Shape shape(target, scan.source->dtype);
  Source source(target);
  source.declarations.define("group", shape.group_size);
  source.declarations.define("run", shape.run);
  source.declarations.define("tile", shape.tile);
  source.define_combiner(scan.source->dtype, static_cast<xc_combiner>(scan.combiner),
                         scan.function);
  return source.joined({embedded::group_scan, embedded::scan});
}

void scan(Workspace& workspace, const xc_scan& scan) {
  const Shape shape(workspace.target(), scan.source->dtype);
  const Program& program = workspace.context().programs.get(
      "scan", Signature(scan.source->dtype, static_cast<xc_combiner>(scan.combiner), scan.function),
      [&] { return scan_source(workspace.target(), scan); });

  // Each level above the first is the totals of the tiles below, and is scanned in place.
  struct Level {
    Location source;
    Location destination;
    std::int64_t count;
  };
  const auto launch = [&](const char* kernel, const Level& level, void* carries) {
    const Parameters parameters{level.source.offset, level.destination.offset, level.count,
                                scan.initial != nullptr ? 1 : 0};
    workspace.queue().launch(
        {.program = program,
         .kernel = kernel,
         .groups = divide_up(level.count, shape.tile),
         .group_size = shape.group_size,
         .buffers = std::array{level.source.handle, level.destination.handle, carries},
         .parameters = bytes_of(parameters)});
  };

  std::vector<Level> levels{{{scan.source->handle, scan.source->offset},
                             {scan.destination->handle, scan.destination->offset},
                             scan.count}};
  while (levels.back().count > shape.tile) {
    const std::int64_t tiles = divide_up(levels.back().count, shape.tile);
    void* totals = workspace.allocate(tiles * shape.size);
    launch("xc_total_tiles", levels.back(), totals);
    levels.push_back({{totals}, {totals}, tiles});
  }
  void* carries = scan.initial != nullptr ? workspace.upload(scan.initial, shape.size) : nullptr;
  for (; !levels.empty(); levels.pop_back()) {
    launch("xc_scan", levels.back(), carries);
    carries = levels.back().destination.handle;
  }
}

}  // namespace crosscast::kit
