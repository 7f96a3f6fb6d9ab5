#include "trial.hpp"

#include <algorithm>
#include <ios>
#include <optional>
#include <string>

#include "buffer.hpp"
#include "crosscast/conformance/reference.hpp"
#include "crosscast/error.hpp"

namespace crosscast::conformance {
namespace {

/// "65520 (0x477ff000)"
std::string describe(DType dtype, std::uint64_t bits) {
  return text(Scalar::from_bits(dtype, bits), " (0x", std::hex, bits, ")");
}

std::string describe(const Trial& trial) {
  return text(trial.options.mode, trial.options.all_or_nothing ? ", all-or-nothing" : "",
              " copy from ", trial.source, " to ", trial.destination,
              trial.shares_buffer ? " of the same buffer" : "");
}

struct Misfit {
  Dims index;
  std::uint64_t bits;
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
    if (!sample.result && !first) first = Misfit{source.layout.index_at(position), sample.source};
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

void check_report(const Trial& trial, const std::optional<Misfit>& misfit,
                  const std::optional<ConversionError>& error) {
  if (!misfit) {
    if (error) fail("every value fits, but the copy said: ", error->what());
    return;
  }

  const DType from = trial.source.dtype;
  const auto element = [&] {
    return text("element ", misfit->index, " = ", describe(from, misfit->bits));
  };
  if (!error) fail(element(), " does not fit, but the copy succeeded");
  if (error->index() != misfit->index || error->value().dtype() != from ||
      error->value().bits() != misfit->bits) {
    fail(element(), " is the first misfit, but the error names ", error->index(), " = ",
         error->value().dtype(), " ", describe(error->value().dtype(), error->value().bits()));
  }
  if (error->source_dtype() != from || error->destination_dtype() != trial.destination.dtype ||
      error->mode() != trial.options.mode) {
    fail("the error names another cast: ", error->mode(), " from ", error->source_dtype(), " to ",
         error->destination_dtype());
  }
}

void check_elements(const Trial& trial, const Contents& contents, const Image& image) {
  const DType from = trial.source.dtype;
  const DType to = trial.destination.dtype;
  const SlicedLayout& layout = trial.source.layout;
  Cursor offsets = trial.destination.offsets();
  Cursor positions = stored_positions(layout);
  const std::int64_t size = to.size();
  for (std::int64_t position = 0, count = layout.size(); position < count; ++position) {
    const auto& [source, result] = contents.at(positions.next());
    const std::uint64_t actual = image.load(offsets.next(), size);
    if (result && actual != *result && !is_acceptable(from, to, *result, actual)) {
      fail("element ", layout.index_at(position), " = ", describe(from, source), " became ",
           describe(to, actual), ", not ", describe(to, *result));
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

std::optional<ConversionError> attempt(const Trial& trial, const Array& source,
                                       const Array& destination) {
  try {
    trial.action(source, destination, trial.options);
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
  context.note_route(source, destination, trial.options);
  check_report(trial, misfit, attempt(trial, source, destination));

  Image after = download(output.bytes());
  if (misfit && (trial.options.all_or_nothing || overlaps(trial))) {
    check_unchanged(output.original(), after, "the destination was written despite a misfit");
  } else {
    if (!misfit) check_elements(trial, contents, after);
    restore_elements(trial.destination, output.original(), after);
    check_unchanged(output.original(), after, "a write fell outside the destination");
  }
  if (!trial.shares_buffer) {
    check_unchanged(input.original(), download(input.bytes()), "the source was written");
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
  return {{cast.from, source}, {cast.to, destination}, {.mode = cast.mode}};
}

void check(Context& context, const Trial& trial, const Contents& contents) {
  try {
    run_and_compare(context, trial, contents);
  } catch (const Failure& failure) {
    fail(failure.what(), "; in the ", describe(trial));
  } catch (const Error& error) {
    throw Error(error.code(), text(error.what(), "; in the ", describe(trial)));
  }
}

}  // namespace crosscast::conformance
