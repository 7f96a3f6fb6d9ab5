#include "entry_order.hpp"

#include <optional>
#include <vector>

#include "backlog.hpp"
#include "buffer.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

/// Queues an upload of what each operand on the stream's device holds now, and until then blanks
/// the source. An entry that runs early finds no source, and has its results overwritten.
void queue_uploads(const Array& source, const Array& destination, const Backlog& backlog,
                   const Stream& stream) {
  struct Upload {
    Array from;
    Array to;
  };
  std::vector<Upload> uploads;
  for (const Array& operand : {source, destination}) {
    if (operand.device() != stream.device()) continue;
    const Array bytes = operand.reinterpret(uint8);
    uploads.push_back({transferable_bytes(stream.device(), bytes.size()), bytes});
    upload(download(bytes), uploads.back().from);
  }
  if (source.device() == stream.device()) {
    upload(Image(uploads.front().to.size()), uploads.front().to);
  }
  backlog.queue(stream);
  for (const auto& [from, to] : uploads) copy_async(from, to, stream);
}

void repeat(Context& context, const EntryTrial& trial, const Contents& contents,
            const char* transfers) {
  try {
    for (int left = turns_of_a_race(context); left > 0; --left) check(context, trial, contents);
  } catch (const Failure& failure) {
    fail("the entry must wait for its stream's earlier ", transfers, ": ", failure.what());
  }
}

}  // namespace

void check_stream_order(Context& context, const detail::Registrations& registrations,
                        const detail::RegisteredEntry& entry, EntryTrial trial,
                        const Contents& contents) {
  const std::optional<Device>& target = trial.destination.placement.device;
  const std::optional<Device> device = target ? target : trial.source.placement.device;
  if (!device || !has_streams(*device)) return;
  const Stream stream(*device);
  trial.on_stream = true;

  const Backlog uploads = Backlog::of_uploads(*device);
  trial.run = [&](const Array& source, const Array& destination, bool /*on_stream*/) {
    queue_uploads(source, destination, uploads, stream);
    return registrations.run_on(stream, entry, source, destination);
  };
  repeat(context, trial, contents, "uploads");
  if (!target) return;

  const Backlog downloads = Backlog::of_downloads(*device);
  trial.run = [&](const Array& source, const Array& destination, bool /*on_stream*/) {
    const Array bytes = destination.reinterpret(uint8);
    const Array fetched = transferable_bytes(*device, bytes.size());
    const Image old = download(bytes);
    downloads.queue(stream);
    copy_async(bytes, fetched, stream);
    const detail::EntryResult result = registrations.run_on(stream, entry, source, destination);
    expect(!old.first_difference(download(fetched)), "they find the destination as it was");
    return result;
  };
  repeat(context, trial, contents, "downloads");
}

}  // namespace crosscast::conformance
