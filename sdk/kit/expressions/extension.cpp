#include "kit/expressions/extension.hpp"

#include "kit/device.hpp"
#include "kit/expressions/evaluate.hpp"
#include "kit/expressions/pass.hpp"
#include "kit/expressions/scan.hpp"
#include "kit/expressions/sort.hpp"

namespace crosscast::kit {
namespace {

/// Runs `work(workspace, request)`, which may return a status.
template <class Work, class Request>
xc_status run(xc_device* device, const Work& work, const Request& request, xc_sink* sink) {
  return sdk::guarded(sink, [&] {
    xc_status status = XC_OK;
    sdk::from_opaque<Device>(device).in_workspace([&](Workspace& workspace) {
      if constexpr (std::is_void_v<decltype(work(workspace, request))>) {
        work(workspace, request);
      } else {
        status = work(workspace, request);
      }
    });
    return status;
  });
}

xc_status describe(void* /*context*/, const xc_graph* graph, xc_sink* text, xc_sink* sink) {
  return sdk::guarded(sink, [&] {
    const Context& context = sdk::from_opaque<Device>(graph->device).context();
    text->write(text, Pass(context.driver->target(), *graph, context.addressed).source().c_str());
  });
}

}  // namespace

const xc_expressions expressions{
    .struct_size = sizeof(xc_expressions),
    .evaluate = [](void*, const xc_graph* graph,
                   xc_sink* sink) { return run(graph->device, evaluate, *graph, sink); },
    .describe = describe,
    .reduce = [](void*, const xc_reduction* request,
                 xc_sink* sink) { return run(request->graph->device, reduce, *request, sink); },
    .scan = [](void*, const xc_scan* request,
               xc_sink* sink) { return run(request->device, scan, *request, sink); },
    .sort = [](void*, const xc_sort* request,
               xc_sink* sink) { return run(request->device, sort, *request, sink); },
    .sort_descending =
        [](void*, const xc_sort* request, xc_sink* sink) {
          return run(request->device, sort_descending, *request, sink);
        },
};

const xc_algorithms algorithms{
    .struct_size = sizeof(xc_algorithms),
    .reduce_along =
        [](void*, const xc_axis_reduction* request, xc_sink* sink) {
          return run(request->graph->device, reduce_along, *request, sink);
        },
    .scatter = [](void*, const xc_scatter* request,
                  xc_sink* sink) { return run(request->graph->device, scatter, *request, sink); },
    .scan_segments =
        [](void*, const xc_segments* request, xc_sink* sink) {
          return run(request->device, scan_segments, *request, sink);
        },
};

}  // namespace crosscast::kit
