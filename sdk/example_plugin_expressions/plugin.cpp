// The toy, with a unit that takes over some expressions. The host stages those that it declines.
#include <crosscast/abi_expressions.h>

#include "program.hpp"
#include "toy_device.hpp"

namespace toy {
namespace {

constexpr std::int64_t memory = std::int64_t{1} << 30;

Program translate(const sdk::Host& host, const xc_graph& graph) {
  Program program(graph);
  host.log(XC_LOG_DEBUG, "translated a graph to " + program.listing());
  return program;
}

/// Null for a graph that runs once, and from a host that is older than the field.
xc_memo* memo_of(const xc_graph& graph) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the field is a pointer, and its size is meant.
  return XC_HAS_FIELD(xc_graph, &graph, memo) ? graph.memo : nullptr;
}

xc_status evaluate(void* context, const xc_graph* graph, xc_sink* sink) {
  const auto& host = *static_cast<const sdk::Host*>(context);
  return sdk::guarded(sink, [&] {
    xc_memo* memo = memo_of(*graph);
    if (memo == nullptr) return translate(host, *graph).run(*graph);
    if (memo->value == nullptr) {
      memo->value = new Program(translate(host, *graph));
      memo->destroy = [](void* program) { delete static_cast<Program*>(program); };
    }
    static_cast<const Program*>(memo->value)->run(*graph);
  });
}

xc_status describe(void* /*context*/, const xc_graph* graph, xc_sink* text, xc_sink* sink) {
  return sdk::guarded(sink, [&] { text->write(text, Program(*graph).listing().c_str()); });
}

class IntegerPlugin final : public sdk::Plugin {
 public:
  explicit IntegerPlugin(const sdk::Host& host) : host_(host) {}

  std::unique_ptr<sdk::Device> open(int /*index*/) override {
    return std::make_unique<Device>(memory);
  }

  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_EXPRESSIONS ? &expressions_ : nullptr;
  }

 private:
  sdk::Host host_;
  xc_expressions expressions_{.struct_size = sizeof(xc_expressions),
                              .context = &host_,
                              .evaluate = evaluate,
                              .describe = describe};
};

void register_all(const sdk::Host& host) {
  host.register_plugin(std::make_unique<IntegerPlugin>(host));
  host.register_device({.description = "A toy that computes",
                        .memory = memory,
                        .container = host.register_container({.name = "toy_integers.memory"})});
}

}  // namespace
}  // namespace toy

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::sdk::initialize(host, sink, toy::register_all);
}
