#include "trial.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "buffer.hpp"
#include "crosscast/error.hpp"
#include "elements.hpp"
#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

std::string describe(const Trial& trial) {
  return text(trial.options.mode, trial.options.all_or_nothing ? ", all-or-nothing" : "",
              " copy from ", trial.source, " to ", trial.destination,
              trial.shares_buffer ? " of the same buffer" : "");
}

struct Misfit {
  std::int64_t position;  ///< In row-major order.
  Bits bits;
};

/// Writes the source's elements into its image, and gives the first that must be refused.
std::optional<Misfit> write_source(const OperandModel& source, const Contents& contents,
                                   Image& image) {
  std::optional<Misfit> first;
  Cursor offsets = source.offsets();
  Cursor positions = stored_positions(source.layout);
  const std::int64_t size = source.dtype.size();
  for (std::int64_t position = 0, count = source.layout.size(); position < count; ++position) {
    const Sample& sample = contents.at(positions.next());
    image.store(offsets.next(), size, sample.source);
    if (!sample.result && !first) first = Misfit{position, sample.source};
  }
  return first;
}

/// Whether the two sides have a byte in common.
bool overlaps(const Trial& trial) {
  if (!trial.shares_buffer) return false;
  const OperandModel& source = trial.source;
  const OperandModel& destination = trial.destination;
  const std::int64_t count = source.layout.size();
  std::vector<bool> is_read(std::max(source.buffer_size(), destination.buffer_size()));

  Cursor reads = source.offsets();
  for (std::int64_t position = 0; position < count; ++position) {
    std::fill_n(is_read.begin() + reads.next(), source.dtype.size(), true);
  }
  Cursor writes = destination.offsets();
  for (std::int64_t position = 0; position < count; ++position) {
    const auto first = is_read.begin() + writes.next();
    if (std::count(first, first + destination.dtype.size(), true) > 0) return true;
  }
  return false;
}

/// "element [1, 2] = 65520 (0x477ff000)"
std::string describe_element(const Dims& index, DType dtype, Bits bits) {
  return text("element ", index, " = ", describe_bits(dtype, bits));
}

std::string describe(const OperandModel& source, const Misfit& misfit) {
  return describe_element(source.layout.index_at(misfit.position), source.dtype, misfit.bits);
}

/// A Scalar has none of the bits that an element narrower than a byte leaves.
bool names_element(const ConversionError& error, DType dtype, Bits element) {
  const Format& part = number_format(part_of(dtype));
  return error.value().dtype() == part.dtype &&
         error.value().bits() == (low_word(element) & part.mask()) &&
         (!is_complex(dtype) || error.imaginary().bits() == element >> part.width);
}

void check_report(const Trial& trial, const std::optional<Misfit>& misfit,
                  const std::optional<ConversionError>& error) {
  if (!misfit) {
    if (error) fail("every value fits, but the copy said: ", error->what());
    return;
  }

  const DType from = trial.source.dtype;
  if (!error) fail(describe(trial.source, *misfit), " does not fit, but the copy succeeded");
  if (error->index() != trial.source.layout.index_at(misfit->position) ||
      !names_element(*error, from, misfit->bits)) {
    fail(describe(trial.source, *misfit), " is the first misfit, but the error names ",
         error->index(), " = ", error->value().dtype(), " ",
         describe_bits(error->value().dtype(), error->value().bits()));
  }
  if (error->source_dtype() != from || error->destination_dtype() != trial.destination.dtype ||
      error->mode() != trial.options.mode) {
    fail("the error names another cast: ", error->mode(), " from ", error->source_dtype(), " to ",
         error->destination_dtype());
  }
}

void check_report(const OperandModel& source, const std::optional<Misfit>& misfit,
                  const xc_misfit& report) {
  if (report.index < 0) {
    if (misfit) fail(describe(source, *misfit), " does not fit, but the entry succeeded");
    return;
  }
  Misfit named{report.index, 0};
  std::memcpy(&named.bits, report.value, source.dtype.size());
  if (named.position >= source.layout.size()) {
    fail("the entry names a misfit at index ", named.position, ", past the last element");
  }
  if (!misfit) fail("every value fits, but the entry refused ", describe(source, named));
  if (named.position != misfit->position || named.bits != misfit->bits) {
    fail(describe(source, *misfit), " is the first misfit, but the entry names ",
         describe(source, named));
  }
}

/// Checks the first `count` elements in row-major order.
template <class Equivalent>
void check_elements(const OperandModel& source, const OperandModel& destination,
                    const Contents& contents, const Image& image, std::int64_t count,
                    const Equivalent& is_equivalent) {
  const DType to = destination.dtype;
  Cursor offsets = destination.offsets();
  Cursor positions = stored_positions(source.layout);
  const std::int64_t size = to.size();
  for (std::int64_t position = 0; position < count; ++position) {
    const auto& [bits, result] = contents.at(positions.next());
    const Bits actual = image.load(offsets.next(), size);
    if (result && actual != *result && !is_equivalent(*result, actual)) {
      fail(describe_element(source.layout.index_at(position), source.dtype, bits), " became ",
           describe_bits(to, actual), ", not ", describe_bits(to, *result));
    }
  }
}

/// Undoes the writes that a copy may make, so that any others stand out.
void restore_elements(const OperandModel& destination, const Image& before, Image& after) {
  Cursor offsets = destination.offsets();
  const std::int64_t size = destination.dtype.size();
  for (std::int64_t left = destination.layout.size(); left > 0; --left) {
    const std::int64_t offset = offsets.next();
    after.store(offset, size, before.load(offset, size));
  }
}

void check_unchanged(const Image& before, const Image& after, const char* meaning) {
  if (const std::optional<std::int64_t> offset = before.first_difference(after)) {
    fail(meaning, ": byte ", *offset, " of its buffer changed");
  }
}

void check_surroundings(const OperandModel& destination, const Image& before, Image& after) {
  restore_elements(destination, before, after);
  check_unchanged(before, after, "a write fell outside the destination");
}

void check_source(const Buffer& input) {
  check_unchanged(input.original(), download(input.bytes()), "the source was written");
}

std::optional<ConversionError> attempt(Context& context, const Trial& trial, const Array& source,
                                       const Array& destination) {
  context.note_route(source, destination, trial.options, trial.rounding);
  const Context::StagingWatch watch(context);
  try {
    trial.rounding == Rounding() ? trial.action(source, destination, trial.options)
                                 : copy_rounded(source, destination, trial.rounding, trial.options);
    return std::nullopt;
  } catch (const ConversionError& error) {
    return error;
  }
}

void run_and_compare(Context& context, const Trial& trial, const Contents& contents) {
  const std::int64_t destination_size = trial.destination.buffer_size();
  Image image(std::max(trial.source.buffer_size(), trial.shares_buffer ? destination_size : 0),
              context.random);
  const std::optional<Misfit> misfit = write_source(trial.source, contents, image);

  const Buffer input(context.device, trial.source.placement, std::move(image));
  std::optional<Buffer> separate;
  const Buffer& output = trial.shares_buffer
                             ? input
                             : separate.emplace(context.device, trial.destination.placement,
                                                Image(destination_size, context.random));

  const Array source = trial.source.view(input.bytes());
  const Array destination = trial.destination.view(output.bytes());
  check_report(trial, misfit, attempt(context, trial, source, destination));

  Image after = download(output.bytes());
  if (misfit && (trial.options.all_or_nothing || overlaps(trial))) {
    check_unchanged(output.original(), after, "the destination was written despite a misfit");
  } else {
    check_elements(trial.source, trial.destination, contents, after, misfit ? 0 : source.size(),
                   [&](Bits expected, Bits actual) {
                     return is_acceptable_element(source.dtype(), destination.dtype(), expected,
                                                  actual);
                   });
    check_surroundings(trial.destination, output.original(), after);
  }
  if (!trial.shares_buffer) check_source(input);
}

bool run_and_compare(Context& context, const EntryTrial& trial, const Contents& contents) {
  const OperandModel& source = trial.source;
  const OperandModel& destination = trial.destination;
  Image image(source.buffer_size(), context.random);
  const std::optional<Misfit> misfit = write_source(source, contents, image);
  const Buffer input(context.device, source.placement, std::move(image));
  const Buffer output(context.device, destination.placement,
                      Image(destination.buffer_size(), context.random));

  const detail::EntryResult result =
      trial.run(source.view(input.bytes()), destination.view(output.bytes()), trial.on_stream);
  Image after = download(output.bytes());
  if (result.has_declined) {
    check_unchanged(output.original(), after, "the entry declined, but wrote to the destination");
  } else {
    check_report(source, misfit, result.misfit);
    check_elements(source, destination, contents, after,
                   misfit ? misfit->position : source.layout.size(), trial.is_equivalent);
    check_surroundings(destination, output.original(), after);
  }
  check_source(input);
  return !result.has_declined;
}

std::string describe(const EntryTrial& trial) {
  return text("copy from ", trial.source, " to ", trial.destination,
              trial.on_stream ? ", on a stream if the device has any" : "");
}

/// Adds the trial to whatever goes wrong in it.
template <class AnyTrial>
auto run_and_explain(Context& context, const AnyTrial& trial, const Contents& contents) {
  try {
    return run_and_compare(context, trial, contents);
  } catch (const Failure& failure) {
    fail(failure.what(), "; in the ", describe(trial));
  } catch (const Error& error) {
    throw Error(error.code(), text(error.what(), "; in the ", describe(trial)));
  }
}

}  // namespace

const Sample& Contents::at(std::int64_t position) const {
  for (const auto& [overridden, sample] : overrides_) {
    if (overridden == position) return sample;
  }
  if (samples_ == nullptr) return filler_;
  const std::uint64_t turn = first_ + position;
  const std::uint64_t count = samples_->size();
  // Scaling 32 random bits spares a division for each element of a large array.
  return (*samples_)[is_scattered_ ? (scramble(turn) >> 32) * count >> 32 : turn % count];
}

Trial make_trial(const Cast& cast, const SlicedLayout& source, const SlicedLayout& destination) {
  Trial trial{{cast.from, source}, {cast.to, destination}, {.mode = cast.mode}};
  trial.rounding = cast.rounding;
  return trial;
}

void check(Context& context, const Trial& trial, const Contents& contents) {
  run_and_explain(context, trial, contents);
}

bool check(Context& context, const EntryTrial& trial, const Contents& contents) {
  return run_and_explain(context, trial, contents);
}

}  // namespace crosscast::conformance
