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
  std::int64_t heads_offset;
  std::int64_t destination_offset;
  std::int64_t count;
  std::int64_t is_exclusive;
};

struct ScanGrid {
  ScanGrid(const Target& target, xc_dtype dtype, bool is_segmented)
      : size(size_of(dtype) + (is_segmented ? 8 : 0)),
        group_size(group_size_for(target, 4 * size)),
        // On a GPU it is odd, so that work items keep to separate banks of local memory.
        run(target.is_serial ? 8 : std::clamp((60 / size - 1) | 1, 3, 15)),
        tile(target.is_serial ? 1 << 13 : group_size * run) {}

  int size;  ///< Of a value in local memory, at most.
  int group_size;
  int run;   ///< The elements that a work item combines one after another.
  int tile;  ///< The elements of a group.
};

/// `heads` is null unless the scan is segmented.
void run_scan(Workspace& workspace, const xc_scan& scan, const xc_operand* heads) {
  const bool is_segmented = heads != nullptr;
  const xc_dtype dtype = scan.source->dtype;
  const ScanGrid shape(workspace.target(), dtype, is_segmented);
  const Program& program = workspace.context().programs.get(
      "scan",
      Signature(dtype, static_cast<xc_combiner>(scan.combiner), scan.function, is_segmented),
      [&] { return scan_source(workspace.target(), scan, is_segmented); });

  // Each level above the first is the totals of the tiles below, and is scanned in place.
  struct Level {
    Location source;
    Location heads;
    Location destination;
    std::int64_t count;
  };
  const auto launch = [&](const char* kernel, const Level& level, void* carries,
                          void* carried_heads) {
    const Parameters parameters{level.source.offset, level.heads.offset, level.destination.offset,
                                level.count, scan.initial != nullptr ? 1 : 0};
    workspace.queue().launch(
        {.program = program,
         .kernel = kernel,
         .groups = divide_up(level.count, shape.tile),
         .group_size = shape.group_size,
         .buffers = std::array{level.source.handle, level.heads.handle, level.destination.handle,
                               carries, carried_heads},
         .parameters = bytes_of(parameters)});
  };

  std::vector<Level> levels{{location_of(*scan.source),
                             is_segmented ? location_of(*heads) : Location{},
                             location_of(*scan.destination), scan.count}};
  while (levels.back().count > shape.tile) {
    const std::int64_t tiles = divide_up(levels.back().count, shape.tile);
    void* totals = workspace.allocate(tiles * size_of(dtype));
    void* has_head = is_segmented ? workspace.allocate(tiles) : nullptr;
    launch("xc_total_tiles", levels.back(), totals, has_head);
    levels.push_back({{totals}, {has_head}, {totals}, tiles});
  }
  void* carries =
      scan.initial != nullptr ? workspace.upload(scan.initial, size_of(dtype)) : nullptr;
  for (; !levels.empty(); levels.pop_back()) {
    launch("xc_scan", levels.back(), carries, nullptr);
    carries = levels.back().destination.handle;
  }
}

}  // namespace

std::string scan_source(const Target& target, const xc_scan& scan, bool is_segmented) {
  const ScanGrid shape(target, scan.source->dtype, is_segmented);
  Source source(target);
  source.declarations.define("group", shape.group_size);
  source.declarations.define("run", shape.run);
  source.declarations.define("tile", shape.tile);
  source.declarations.define("segmented", is_segmented);
  source.define_combiner(scan.source->dtype, static_cast<xc_combiner>(scan.combiner),
                         scan.function);
  return source.joined({embedded::group_scan, embedded::scan});
}

void scan(Workspace& workspace, const xc_scan& scan) { run_scan(workspace, scan, nullptr); }

void scan_segments(Workspace& workspace, const xc_segments& segments) {
  run_scan(workspace,
           {.count = segments.count,
            .source = segments.source,
            .destination = segments.destination,
            .combiner = segments.combiner,
            .function = segments.function},
           segments.heads);
}

}  // namespace crosscast::kit
