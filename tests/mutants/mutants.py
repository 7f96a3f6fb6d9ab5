"""One-line breakages of the example plugins, each of which the conformance suite must catch."""

from typing import NamedTuple


class Edit(NamedTuple):
    file: str  # Under sdk/.
    old: str  # Part of one line, which the file must have exactly once.
    new: str


class Mutant(NamedTuple):
    name: str
    file: str  # These three are the Edit that breaks the example.
    old: str
    new: str
    cases: str  # A pattern for --only. Some case that it selects must fail.
    cause: str  # A regular expression, which that case's reason must contain.
    seeds: int = 1  # It must fail on each of the first so many.
    given: Edit | None = None  # A lawful change that comes first, and must pass by itself.


TOY = "example_plugin/toy_device.hpp"
PLAIN = "example_plugin_c/plugin.c"
FIXED = "example_plugin_fixed/plugin.cpp"
FIXED_DTYPE = "example_plugin_fixed/fixed.hpp"
STREAMS = "example_plugin_streams/plugin.cpp"
STREAM = "example_plugin_streams/stream.hpp"

QUEUED_UPLOAD = "submit(bytes.stream, [this, bytes] { toy_.upload(bytes); });"
BLOCKING_UPLOADS = Edit(
    STREAMS,
    QUEUED_UPLOAD,
    "if (bytes.stream) stream_of(bytes.stream).mark().wait(); toy_.upload(bytes);",
)

TRANSFERS = [
    Mutant(
        "an upload that ignores its offset",
        TOY,
        "std::memcpy(address(bytes.handle, bytes.offset), bytes.host",
        "std::memcpy(address(bytes.handle, 0), bytes.host",
        "layout/uint8/uint8/checked/from_host",
        r"became .*, not |a write fell outside the destination",
    ),
    Mutant(
        "a download that ignores its offset",
        PLAIN,
        "memcpy(bytes->host, (char*)bytes->handle + bytes->offset,",
        "memcpy(bytes->host, (char*)bytes->handle,",
        "layout/uint8/uint8/checked/to_host",
        r"became .*, not ",
    ),
    Mutant(
        "an upload that drops its last byte",
        PLAIN,
        "bytes->host, (size_t)bytes->size);",
        "bytes->host, (size_t)bytes->size - 1);",
        "layout/uint8/uint8/checked/from_host",
        r"became .*, not |byte \d+ of its buffer changed",
    ),
    Mutant(
        "an upload that stops at 16 MiB",
        PLAIN,
        "bytes->host, (size_t)bytes->size);",
        "bytes->host, bytes->size < 1 << 24 ? (size_t)bytes->size : 1 << 24);",
        "large/transfers",
        "of a large upload did not come back",
    ),
    Mutant(
        "an allocation that always fails",
        PLAIN,
        "if (*handle != NULL) return XC_OK;",
        "free(*handle);",
        "known/layout",
        "cannot allocate .* the heap is full",
    ),
]

ENTRIES = [
    Mutant(
        "a float32 to bfloat16 entry that ignores its strides",
        STREAMS,
        "source_.strides = keep(source_.strides);",
        "source_.strides = kept_.emplace_back(layout_.rank, 4).data();",
        "entry/float32/bfloat16",
        r"became .*, not .* float32 \[37\] with byte strides \[8\]",
    ),
    Mutant(
        "an entry that ignores its source's offset",
        STREAMS,
        "copy_.source = &source_;",
        "copy_.source = &source_, source_.offset = 256;",
        "entry/float32/bfloat16/saturate",
        r"became .*, not .* from byte 260",
    ),
    Mutant(
        "an entry that names the first misfit in memory",
        STREAMS,
        "layout_.index_strides = keep(layout_.index_strides);",
        "layout_.index_strides = kept_.emplace_back(layout_.rank, 1).data(), "
        "layout_.index_origin = 0;",
        "entry/float32/bfloat16/checked",
        "is the first misfit, but the entry names",
    ),
    Mutant(
        "an entry that rounds to nearest when asked to round to odd",
        STREAMS,
        "copy_.layout = &layout_;",
        "copy_.layout = &layout_, copy_.mode = copy_.mode == 4 ? XC_MODE_SATURATE : copy_.mode;",
        "entry/*/*/round-to-odd",
        r"became .*, not ",
    ),
    Mutant(
        "a queued entry that loses its misfit",
        STREAMS,
        "push([conversion] { conversion->run(); });",
        "push([conversion, misfit = request->misfit] { conversion->run(), misfit->index = -1; });",
        "entry/float32/bfloat16/checked",
        "does not fit, but the entry succeeded.* on a stream",
    ),
    Mutant(
        "an entry that declines after it has written",
        STREAMS,
        "return conversion->run();",
        "return conversion->run(), XC_DECLINED;",
        "entry/float32/bfloat16/saturate",
        "the entry declined, but wrote to the destination",
    ),
    Mutant(
        "a copy between devices that writes one element too many",
        STREAMS,
        "std::memcpy(to, from, size);",
        "std::memcpy(to, from, size + 4);",
        "entry/*/dense-between-devices",
        "a write fell outside the destination",
    ),
    Mutant(
        "a dense copy that claims every layout",
        STREAMS,
        "XC_ENTRY_DENSE_ONLY | XC_ENTRY_BETWEEN_DEVICES",
        "XC_ENTRY_BETWEEN_DEVICES",
        "entry/*/strided-between-devices",
        r"became .*, not .* with byte strides \[8\]",
    ),
    Mutant(
        "an entry that saturates in every mode",
        FIXED,
        "sdk::format_of(XC_FLOAT16), bits, mode);",
        "sdk::format_of(XC_FLOAT16), bits, XC_MODE_SATURATE);",
        "entry/float32/float16",
        "does not fit, but the entry succeeded",
    ),
    Mutant(
        "an entry on host memory that skips every matrix",
        FIXED,
        "return sdk::convert_elements<FromSize, ToSize>(*request,",
        "if (request->layout->rank > 1) return xc_status{XC_OK}; "
        "return sdk::convert_elements<FromSize, ToSize>(*request,",
        "entry/toy.fixed/float64",
        r"became .*, not .* host toy.fixed \[\d+, \d+\]",
    ),
]

DTYPES = [
    Mutant(
        "a dtype that always reads as 42",
        FIXED_DTYPE,
        "static_cast<std::int32_t>(bits) * 0x1p-16",
        "42.0",
        "dtype/toy.fixed/round-trip",
        "reads back as 42",
    ),
    Mutant(
        "a dtype that reads without its sign",
        FIXED_DTYPE,
        "static_cast<std::int32_t>(bits)",
        "static_cast<std::uint32_t>(bits)",
        "dtype/toy.fixed/order",
        "the sign is lost",
    ),
    Mutant(
        "a dtype that is written with a wrong scale beyond 1",
        FIXED_DTYPE,
        "steps.exponent += 16;",
        "steps.exponent += steps.exponent > -52 ? 15 : 16;",
        "dtype/toy.fixed/order",
        "the order is lost",
    ),
    Mutant(
        "a dtype that rounds in exact",
        FIXED_DTYPE,
        "if (mode != XC_MODE_EXACT) steps =",
        "steps =",
        "dtype/toy.fixed/round-trip",
        "exact accepted .*, but it reads back as",
    ),
    Mutant(
        "a dtype that clamps in checked",
        FIXED_DTYPE,
        "sdk::format_of(XC_INT32), mode);",
        "sdk::format_of(XC_INT32), mode == XC_MODE_CHECKED ? XC_MODE_SATURATE : mode);",
        "dtype/toy.fixed/range",
        "is beyond the range -32768 to 32767.9.*, but checked accepted it",
    ),
    Mutant(
        "a dtype that wraps in saturate",
        FIXED_DTYPE,
        "sdk::format_of(XC_INT32), mode);",
        "sdk::format_of(mode == XC_MODE_SATURATE ? XC_INT64 : XC_INT32), mode);",
        "dtype/toy.fixed/range",
        "saturate must clamp",
    ),
    Mutant(
        "a dtype that takes NaN for zero in checked",
        FIXED_DTYPE,
        "steps.exponent += 16;",
        "steps.exponent += 16; if (steps.kind == sdk::ExactValue::Kind::nan) steps = {};",
        "dtype/toy.fixed/nan",
        "checked must keep NaN or refuse it",
    ),
    Mutant(
        "a dtype that truncates, which only its known values forbid",
        FIXED_DTYPE,
        "steps = sdk::nearest_integer(steps);",
        "{}",
        "dtype/toy.fixed/known",
        "the known value .* became 0x1, not 0x2",
    ),
    Mutant(
        "known values for a misspelt dtype",
        FIXED_DTYPE,
        "fixed_info.name, value",
        '"toy.fixd", value',
        "dtype",
        'names the dtype "toy.fixd", which the plugin did not register',
    ),
]

ORDERING = [
    Mutant(
        "an order_after that does nothing",
        STREAM,
        "stream_of(stream).push([reached = event_of(event).reached] { reached.wait(); });",
        "",
        "stream",
        "order_after holds a stream back until the event is reached",
        seeds=5,
    ),
    Mutant(
        "an order_after that does nothing, where uploads block",
        STREAM,
        "stream_of(stream).push([reached = event_of(event).reached] { reached.wait(); });",
        "",
        "stream/two-streams",
        "order_after holds a stream back until the event is reached",
        given=BLOCKING_UPLOADS,
    ),
    Mutant(
        "an upload that ignores its stream",
        STREAMS,
        QUEUED_UPLOAD,
        "toy_.upload(bytes);",
        "stream/order",
        "an upload waits for an earlier download",
    ),
    Mutant(
        "a synchronize that does not wait",
        STREAM,
        "stream_of(stream).mark().wait();",
        "",
        "stream/order",
        "are done after a wait for the stream",
    ),
    Mutant(
        "a wait_event that does not wait",
        STREAM,
        "event_of(event).reached.wait();",
        "",
        "stream/event-wait",
        "the work is done after a wait for an event",
    ),
    Mutant(
        "an event that always says that it is reached",
        STREAM,
        "status == std::future_status::ready ? 1 : 0;",
        "1;",
        "stream/event-query",
        "the work is done when an event says that it is reached",
    ),
    Mutant(
        "a download that ignores its stream",
        STREAMS,
        "submit(bytes.stream, [this, bytes] { toy_.download(bytes); });",
        "toy_.download(bytes);",
        "stream/order",
        "transfers run in order",
    ),
    Mutant(
        "an entry that ignores its stream",
        STREAMS,
        "if (request->stream == nullptr) return",
        "return",
        "stream/order",
        "the conversion float32/bfloat16/.* runs in order with the stream's transfers",
    ),
    Mutant(
        "an entry that ignores its stream, where uploads block",
        STREAMS,
        "if (request->stream == nullptr) return",
        "return",
        "entry/float32/bfloat16/checked",
        "the entry must wait for its stream's earlier downloads",
        given=BLOCKING_UPLOADS,
    ),
    Mutant(
        "an entry that ignores its stream, and is not the first of its family",
        STREAMS,
        "if (request->stream == nullptr) return",
        "return",
        "entry/float32/bfloat16/saturate",
        "the entry must wait for its stream's earlier",
    ),
    Mutant(
        "a copy between devices that ignores its stream",
        STREAMS,
        "submit(request->stream,",
        "submit(nullptr,",
        "entry/*/dense-between-devices",
        "the entry must wait for its stream's earlier uploads",
    ),
    Mutant(
        "a byte copy that ignores its stream",
        STREAMS,
        "submit(bytes->stream, copy);",
        "copy();",
        "stream/order",
        "the plain copy .* runs in order with the stream's transfers",
    ),
]

MUTANTS = [*TRANSFERS, *ENTRIES, *DTYPES, *ORDERING]
