#include "expression/engine.hpp"

#include <algorithm>
#include <shared_mutex>

#include "crosscast/error.hpp"
#include "function/function_state.hpp"
#include "runtime/access.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

const xc_function* abi_of(const FunctionState* function) {
  return function != nullptr ? function->abi() : nullptr;
}

std::string name_of(const FunctionState* function) {
  return function != nullptr ? function->name() : "";
}

/// Turns a misfit into the exception that names it.
xc_status checked(xc_status status, const AbiGraph& graph, const Part& part) {
  if (status == XC_DOES_NOT_FIT) graph.check(part.whole_shape, part.first);
  return status;
}

}  // namespace

Engine Engine::fallback() const {
  DeviceState& host = device_.runtime().host();
  if (&host == &device_) refuse();
  return Engine(host);
}

Engine Engine::stage(std::string_view work) const {
  const Engine host = fallback();
  device_.runtime().note_staging(
      [&] { return std::string(work) + " from " + device_.name() + " to the CPU"; });
  return host;
}

void Engine::refuse() const {
  throw Error(ErrorCode::no_route,
              std::string("no backend can compute this: what a device does not take goes to the "
                          "backend cpu, which ") +
                  (device_.has_backend() ? "declined it" : "is not running"));
}

Device Engine::device() const { return Access::make<Device>(device_.runtime().share(device_)); }

const xc_expressions& Engine::table() const {
  static constexpr xc_expressions none{};
  return device_.has_backend() ? device_.backend().expressions() : none;
}

bool Engine::reaches(const Graph& graph) const {
  return std::ranges::all_of(graph.operands, [this](const Operand& operand) {
    return !operand.array || is_native_to(device_, *operand.array);
  });
}

template <class Call>
bool Engine::attempt(std::string_view action, const std::string& functions,
                     const Call& call) const {
  std::shared_lock writing(device_.write_mutex(), std::defer_lock);
  if (device_.container().host_view() == nullptr) writing.lock();
  Sink sink;
  const xc_status status = call(&sink);
  if (status == XC_DECLINED) return false;
  if (status == XC_COMPILE_ERROR && !functions.empty()) {
    sink.fail(status, device_.name(), "compile " + functions);
  }
  sink.check(status, device_.name(), action);
  return true;
}

bool Engine::evaluate(const Graph& graph, const Part& part) const {
  if (table().evaluate == nullptr || !reaches(graph)) return false;
  const AbiGraph flat(graph, device_);
  return attempt("evaluate an expression", graph.function_names(), [&](xc_sink* sink) {
    return checked(table().evaluate(table().context, flat.get(), sink), flat, part);
  });
}

std::optional<std::string> Engine::describe(const Graph& graph) const {
  if (table().evaluate == nullptr || !reaches(graph)) {
    return std::nullopt;
  }
  const AbiGraph flat(graph, device_, AbiGraph::Purpose::describe);
  Sink text;
  const bool is_taken = attempt("describe an expression", "", [&](xc_sink* sink) {
    return table().describe(table().context, flat.get(), &text, sink);
  });
  return is_taken ? std::optional(text.text()) : std::nullopt;
}

bool Engine::reduce(const Graph& graph, const Part& part, const Combiner& combiner,
                    void* result) const {
  if (table().reduce == nullptr || !reaches(graph)) return false;
  const AbiGraph flat(graph, device_);
  const xc_reduction reduction{sizeof(xc_reduction), flat.get(), combiner.kind,
                               abi_of(combiner.function), result};
  return attempt("reduce", graph.function_names(combiner.function), [&](xc_sink* sink) {
    return checked(table().reduce(table().context, &reduction, sink), flat, part);
  });
}

bool Engine::scan(const Array& source, const Array& destination, const Combiner& combiner,
                  const void* initial) const {
  if (table().scan == nullptr || !is_native_to(device_, source)) return false;
  const xc_operand from = abi_operand(device_, source);
  const xc_operand to = abi_operand(device_, destination);
  const xc_scan scan{.struct_size = sizeof(xc_scan),
                     .device = from.device,
                     .count = source.size(),
                     .source = &from,
                     .destination = &to,
                     .combiner = combiner.kind,
                     .function = abi_of(combiner.function),
                     .initial = initial};
  return attempt("scan", name_of(combiner.function),
                 [&](xc_sink* sink) { return table().scan(table().context, &scan, sink); });
}

bool Engine::sort(std::span<const Array> inputs, std::span<const Array> outputs,
                  const FunctionState* less) const {
  const auto is_native = [this](const Array& array) { return is_native_to(device_, array); };
  if (table().sort == nullptr || !std::ranges::all_of(inputs, is_native)) return false;
  const xc_operand keys = abi_operand(device_, inputs.front());
  const xc_operand sorted_keys = abi_operand(device_, outputs.front());
  const xc_operand values = abi_operand(device_, inputs.back());
  const xc_operand sorted_values = abi_operand(device_, outputs.back());
  xc_sort sort{.struct_size = sizeof(xc_sort),
               .device = keys.device,
               .count = inputs.front().size(),
               .keys = &keys,
               .sorted_keys = &sorted_keys,
               .less = abi_of(less)};
  if (inputs.size() > 1 && inputs.back().size() > 0) {
    sort.values = &values;
    sort.sorted_values = &sorted_values;
    sort.value_size = inputs.back().size_bytes() / sort.count;
  }
  return attempt("sort", name_of(less),
                 [&](xc_sink* sink) { return table().sort(table().context, &sort, sink); });
}

}  // namespace crosscast::detail
