#include "bindings.hpp"
#include "crosscast/detail/expression_tools.hpp"
#include "crosscast/detail/function_facts.hpp"
#include "crosscast/evaluate.hpp"
#include "crosscast/sequences.hpp"

namespace crosscast::python {
namespace {

using Expressions = std::vector<Expression>;

void bind_building(nb::module_& module) {
  // The order of the constructors decides that True is no integer, and 1 no float.
  nb::class_<Expression>(module, "Expression")
      .def(nb::init<const Expression&>())
      .def(nb::init<const Array&>())
      .def(nb::init<bool>(), nb::arg().noconvert())
      .def(nb::init<std::int64_t>(), nb::arg().noconvert())
      .def(nb::init<std::uint64_t>(), nb::arg().noconvert())
      .def(nb::init<double>(), nb::arg().noconvert())
      .def_static("_scalar", [](const Array& element) { return Expression(element.get({})); })
      .def_prop_ro(
          "shape", [](const Expression& self) { return to_tuple(self.shape()); },
          "That of its arrays, broadcast together.")
      .def_prop_ro("_dtype", [](const Expression& self) { return self.dtype().name(); })
      .def_prop_ro(
          "device", [](const Expression& self) { return detail::device_of(self).name(); },
          "The name of the device that would compute it.")
      .def("_lane", &Expression::lane)
      .def("_viewed", [](const Expression& self, const nb::callable& view) {
        return detail::viewed(self,
                              [&](const Array& array) { return nb::cast<Array>(view(array)); });
      });

  module.def("apply", [](std::string_view name, const Expressions& arguments, int result) {
    return apply_builtin(name, arguments, result);
  });
  module.def("cast", [](const Runtime& runtime, const Expression& value, std::string_view dtype,
                        std::string_view mode) {
    return cast(value, runtime.dtype(dtype), parse_mode(mode));
  });
  module.def(
      "rounded_for", [](const Runtime& runtime, const Expression& value, const Integers& shape,
                        std::string_view dtype, const Rounding& rounding, std::string_view mode) {
        return detail::rounded_for(value, shape, runtime.dtype(dtype), rounding, parse_mode(mode));
      });
  module.def("where", where);
  module.def("element_index", element_index, nb::arg().none());
  module.def("make_vector", make_vector);

  nb::class_<Function>(module, "Function")
      .def(nb::init<const Function&>())
      .def_prop_ro("name", &Function::name, "The name in its signature.")
      .def_prop_ro("source", &Function::source, "All the text that a device compiles for it.")
      .def_prop_ro("_parameter_dtypes",
                   [](const Function& self) {
                     nb::list names;
                     for (const DType dtype : detail::parameter_dtypes(self))
                       names.append(dtype.name());
                     return names;
                   })
      .def("_call",
           [](const Function& self, const Expressions& arguments) { return self.call(arguments); })
      .def("_with_native", &Function::with_native)
      .def("_backend_warnings", detail::backend_warnings);
  module.def("function",
             [](std::string_view text, const std::vector<Function>& depends,
                const std::string& preamble) { return function(text, {depends, preamble}); });
  module.def("alias", alias);
}

void bind_sequences(nb::module_& module) {
  module.def(
      "arange",
      [](const Runtime& runtime, std::string_view device, const Array& bounds,
         std::optional<std::string_view> dtype) {
        return arange(runtime.device(device), bounds.get({0}), bounds.get({1}), bounds.get({2}),
                      dtype_or_none(runtime, dtype));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "linspace", [](const Runtime& runtime, std::string_view device, double start, double stop,
                     std::int64_t count, bool endpoint, std::string_view dtype) {
        return linspace(runtime.device(device), start, stop, count, endpoint, runtime.dtype(dtype));
      });
  for (const auto& [name, draw] :
       {std::pair("random_uniform", &random_uniform), std::pair("random_normal", &random_normal)}) {
    module.def(name, [draw](const Runtime& runtime, std::string_view device, const Integers& shape,
                            std::uint64_t seed, std::string_view dtype) {
      return draw(runtime.device(device), shape, seed, runtime.dtype(dtype));
    });
  }
}

void bind_running(nb::module_& module) {
  nb::class_<ExpressionPlan>(module, "ExpressionPlan")
      .def("__init__",
           [](ExpressionPlan* self, const std::vector<std::pair<Array, Expression>>& pairs,
              std::string_view mode) {
             std::vector<Output> outputs;
             outputs.reserve(pairs.size());
             for (const auto& [destination, value] : pairs)
               outputs.push_back({destination, value, parse_mode(mode)});
             new (self) ExpressionPlan(outputs);
           })
      .def("run", &ExpressionPlan::run, RunsUnlocked(), "Computes from what the operands hold now.")
      .def_prop_ro("is_staged", &ExpressionPlan::is_staged,
                   "Whether the device leaves it to the CPU.")
      .def_prop_ro("source", &ExpressionPlan::source,
                   "A kernel's text, or a listing of the CPU's loops.")
      .def("__repr__", [](const ExpressionPlan& self) { return to_string(self); });

  module.def(
      "assign",
      [](const Array& destination, const Expression& value, std::string_view mode) {
        destination.assign(value, parse_mode(mode));
      },
      RunsUnlocked());
  module.def(
      "evaluate",
      [](const Runtime& runtime, const Expression& value, std::optional<std::string_view> dtype,
         std::string_view mode) {
        return evaluate(value, dtype_or_none(runtime, dtype), parse_mode(mode));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), RunsUnlocked());
  module.def("for_each", for_each, RunsUnlocked());
}

}  // namespace

void bind_expressions(nb::module_& module) {
  bind_building(module);
  bind_sequences(module);
  bind_running(module);
}

}  // namespace crosscast::python
