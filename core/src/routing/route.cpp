#include "routing/route.hpp"

#include <sstream>

namespace crosscast::detail {
namespace {

std::string_view mode_name(xc_mode mode) {
  return mode == XC_MODE_ROUND_TO_ODD ? "round to odd" : to_string(Mode{mode});
}

std::string name_of(const MemorySpace& memory_space, const ContainerView& view) {
  return memory_space.name() +
         (view.as == memory_space.container ? "" : " seen as " + view.as->name);
}

}  // namespace

std::string RouteStep::describe() const {
  std::ostringstream text;
  if (kind != Kind::entry) {
    text << device()->backend().name() << (kind == Kind::upload ? " uploads " : " downloads ")
         << from.dtype;
  } else if (entry == entry->backend->byte_copy()) {
    text << entry->backend->name() << " copies the bytes of " << from.dtype;
  } else if (from.dtype == to.dtype) {
    text << entry->backend->name() << " copies " << from.dtype;
  } else {
    text << entry->backend->name() << " converts " << from.dtype << " to " << to.dtype << " ("
         << mode_name(mode)
         << (entry->mode == XC_MODE_WITH_ROUNDING ? ", with a chosen rounding)" : ")");
  }
  const std::string origin = name_of(from.memory_space, *from_view);
  const std::string target = name_of(to.memory_space, *to_view);
  text << (origin == target ? " on " + origin : " from " + origin + " to " + target);
  if (is_windowed()) text << ", in windows that cover the strided elements";
  return text.str();
}

std::vector<std::string> Route::describe() const {
  std::vector<std::string> lines;
  lines.reserve(steps.size());
  for (const RouteStep& step : steps) lines.push_back(step.describe());
  return lines;
}

std::string describe_missing_route(const RouteKey& key) {
  const Endpoint& source = key.source;
  const Endpoint& destination = key.destination;
  std::ostringstream text;
  text << "no route from " << source.dtype << " on " << source.memory_space.name() << " to "
       << destination.dtype << " on " << destination.memory_space.name()
       << ": tried the copy entry (" << source.memory_space.container->name << ", "
       << destination.memory_space.container->name << ", " << source.dtype << ", "
       << destination.dtype << ", " << key.mode
       << (key.has_rounding ? ", with a chosen rounding" : "")
       << "), entries for zero-copy views of either side";
  if (key.allow_staging) text << ", and chains through staging chunks";
  if (key.has_rounding && !destination.dtype.is_builtin())
    text << "; a plugin's dtype rounds as its plugin does, so leave the rounding out";
  for (const RouteKey* link = &key; link->declined != nullptr; link = &link->previous->key) {
    text << "; an entry of " << link->declined->backend->name() << " declined";
  }
  return text.str();
}

}  // namespace crosscast::detail
