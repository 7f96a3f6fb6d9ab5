#include "kit/expressions/sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

#include "crosscast/sdk/dtype_table.hpp"
#include "embedded/group_scan.hpp"
#include "embedded/merge_sort.hpp"
#include "embedded/radix_sort.hpp"
#include "embedded/sort.hpp"
#include "kit/division.hpp"
#include "kit/expressions/scan.hpp"
#include "kit/expressions/source.hpp"
#include "kit/kernel_source.hpp"
#include "kit/launch_rules.hpp"

namespace crosscast::kit {
namespace {

constexpr int digit_count = 256;

/// XcSortPass.
struct PassParameters {
  std::int64_t source_offset;
  std::int64_t destination_offset;
  std::int64_t payload_source_offset;
  std::int64_t payload_destination_offset;
  std::int64_t count;
  std::int64_t number;
  std::int64_t share;
};

/// XcGather.
struct GatherParameters {
  std::int64_t source_offset;
  std::int64_t destination_offset;
  std::int64_t word_count;
  std::int64_t words_per_value;
};

xc_dtype unsigned_dtype(int size) { return sdk::integer_dtype(size, /*is_signed=*/false); }

/// The widest unit in which the values can move.
int word_size_of(const xc_sort& sort, bool addressed) {
  if (sort.values == nullptr) return 1;
  auto bits = static_cast<std::uint64_t>(sort.value_size | 8);
  for (const xc_operand* operand : {sort.values, sort.sorted_values}) {
    bits |= alignment_origin(*operand, addressed);
  }
  return 1 << std::countr_zero(bits);
}

/// All that a sort's source depends on, besides the target.
struct SortKind {
  SortKind(const Target& target, const xc_sort& sort, bool addressed, bool is_descending)
      : dtype(sort.keys->dtype),
        less(sort.less),
        descends(is_descending),
        is_radix(less == nullptr && (target.is_serial || group_size_for(target) == digit_count)),
        position_size(std::in_range<std::uint32_t>(sort.count) ? 4 : 8),
        word_size(word_size_of(sort, addressed)),
        has_values(sort.values != nullptr),
        // A merge sort has too many passes to carry more than a position through them.
        gathers(has_values && (!is_radix || sort.value_size != word_size)) {}

  Signature signature() const {
    return Signature(dtype, less, descends, position_size, word_size, has_values, gathers);
  }

  int payload_size() const { return gathers ? position_size : word_size; }
  /// The keys that a work item of a GPU holds, so that a group's fill 16 KiB at most.
  int run() const { return std::max(size_of(dtype), payload_size()) <= 4 ? 16 : 8; }

  xc_dtype dtype;
  const xc_function* less;
  bool descends;
  bool is_radix;
  int position_size;
  int word_size;
  bool has_values;
  bool gathers;  ///< Whether the keys take their positions along, and not the values themselves.
};

/// The results that one work item of a merge or a gather writes.
int chunk_of(const Target& target) { return target.is_serial ? 1 << 14 : 8; }

std::string source_of(const Target& target, const SortKind& kind) {
  Source source(target);
  Text& text = source.declarations;
  text.define("group", group_size_for(target));
  text.define("chunk", chunk_of(target));
  text.define("run", kind.run());
  text.define("has_payload", kind.has_values);
  text.define("gathers", kind.gathers);
  text << "typedef " << source.type(unsigned_dtype(kind.position_size)) << " XcPosition;\n"
       << "typedef " << source.type(unsigned_dtype(kind.payload_size())) << " XcPayload;\n"
       << "typedef " << source.type(unsigned_dtype(kind.word_size)) << " XcWord;\n";
  if (kind.less == nullptr) {
    text.define("key_dtype", kind.dtype);
    text.define("descends", kind.descends);
    text << "typedef " << unsigned_name(kind.dtype) << " XcKey;\n";
  } else {
    text << "typedef " << source.type(kind.dtype) << " XcKey;\n#define xc_precedes(a, b) "
         << source.call(*kind.less, std::array<std::string, 2>{"a", "b"}) << '\n';
  }
  if (!kind.is_radix) return source.joined({embedded::sort, embedded::merge_sort});
  source.define_combiner(XC_UINT32, XC_COMBINE_ADD, nullptr);
  return source.joined({embedded::sort, embedded::group_scan, embedded::radix_sort});
}

class Sorter {
 public:
  Sorter(Workspace& workspace, const xc_sort& sort, bool descends)
      : workspace_(workspace),
        target_(workspace.target()),
        sort_(sort),
        kind_(target_, sort, workspace.context().addressed, descends),
        program_(workspace.context().programs.get(kind_.is_radix ? "radix sort" : "merge sort",
                                                  kind_.signature(),
                                                  [this] { return source_of(target_, kind_); })) {}

  void run() {
    const int passes =
        kind_.is_radix
            ? size_of(kind_.dtype)
            : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(sort_.count - 1) | 1));
    // The passes go back and forth between two sides, and end on the first.
    const std::array sides{last_side(), passes > 1 ? spare_side() : Side{}};
    Side from{location_of(*sort_.keys), kind_.has_values ? location_of(*sort_.values) : Location{}};
    for (int number = 0; number < passes; ++number) {
      const Side& to = sides[(passes - 1 - number) % 2];
      kind_.is_radix ? sort_by_digit(from, to, number) : merge(from, to, number);
      from = to;
    }
    if (kind_.gathers) gather(from.payloads.handle);
  }

 private:
  struct Side {
    Location keys;
    Location payloads;
  };

  Location allocate(int element_size) { return {workspace_.allocate(sort_.count * element_size)}; }

  Side last_side() {
    if (!kind_.has_values) return {location_of(*sort_.sorted_keys)};
    return {location_of(*sort_.sorted_keys),
            kind_.gathers ? allocate(kind_.position_size) : location_of(*sort_.sorted_values)};
  }

  Side spare_side() {
    return {allocate(size_of(kind_.dtype)),
            kind_.has_values ? allocate(kind_.payload_size()) : Location{}};
  }

  template <class Parameters>
  void launch(const char* kernel, std::int64_t groups, std::span<void* const> buffers,
              const Parameters& parameters) {
    workspace_.queue().launch({.program = program_,
                               .kernel = kernel,
                               .groups = groups,
                               .group_size = group_size_for(target_),
                               .buffers = buffers,
                               .parameters = bytes_of(parameters)});
  }

  PassParameters parameters(const Side& from, const Side& to, int number,
                            std::int64_t share = 0) const {
    return {from.keys.offset, to.keys.offset, from.payloads.offset, to.payloads.offset, sort_.count,
            number,           share};
  }

  std::int64_t groups_of_chunks(std::int64_t count) const {
    return divide_up(count, std::int64_t{group_size_for(target_)} * chunk_of(target_));
  }

  void merge(const Side& from, const Side& to, int number) {
    launch("xc_merge", groups_of_chunks(sort_.count),
           std::array{from.keys.handle, to.keys.handle, from.payloads.handle, to.payloads.handle},
           parameters(from, to, number));
  }

  void sort_by_digit(const Side& from, const Side& to, int number) {
    // Twelve groups for each compute unit make whole rounds, whether 2, 3, 4 or 6 fit at once.
    const std::int64_t tile = target_.is_serial ? 1 << 15 : digit_count * kind_.run();
    const std::int64_t share = tile * divide_up(sort_.count, tile * groups_to_fill(target_, 12));
    const std::int64_t groups = divide_up(sort_.count, share);
    if (groups > 1 && counts_ == nullptr)
      counts_ = workspace_.allocate(groups * digit_count * kind_.position_size);

    const std::array buffers{from.keys.handle, to.keys.handle, from.payloads.handle,
                             to.payloads.handle, counts_};
    const PassParameters pass = parameters(from, to, number, share);
    if (groups > 1) {
      launch("xc_count", groups, buffers, pass);
      const xc_operand counts{.handle = counts_, .dtype = unsigned_dtype(kind_.position_size)};
      scan(workspace_, {.count = groups * digit_count,
                        .source = &counts,
                        .destination = &counts,
                        .combiner = XC_COMBINE_ADD});
    }
    launch("xc_scatter", groups, buffers, pass);
  }

  void gather(void* positions) {
    const std::int64_t words = sort_.value_size / kind_.word_size;
    launch("xc_gather", groups_of_chunks(sort_.count * words),
           std::array{sort_.values->handle, sort_.sorted_values->handle, positions},
           GatherParameters{sort_.values->offset, sort_.sorted_values->offset, sort_.count * words,
                            words});
  }

  Workspace& workspace_;
  const Target& target_;
  const xc_sort& sort_;
  SortKind kind_;
  const Program& program_;
  void* counts_ = nullptr;  ///< Of a radix sort's digits, for each group.
};

}  // namespace

std::string sort_source(const Target& target, const xc_sort& sort, bool addressed, bool descends) {
  return source_of(target, SortKind(target, sort, addressed, descends));
}

void sort(Workspace& workspace, const xc_sort& sort) {
  Sorter(workspace, sort, /*descends=*/false).run();
}

void sort_descending(Workspace& workspace, const xc_sort& sort) {
  Sorter(workspace, sort, /*descends=*/true).run();
}

}  // namespace crosscast::kit
