// An assignment flows one way: it is validated, flattened to a graph, prepared and dispatched.
#include "crosscast/evaluate.hpp"

#include <array>
#include <ostream>
#include <span>
#include <sstream>

#include "array/assignment.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "expression/host_evaluation.hpp"
#include "expression/prepared_graph.hpp"
#include "expression/views.hpp"

namespace crosscast {
namespace detail {

/// Outputs that have been validated, and converted as far as the graph converts them.
class Evaluation {
 public:
  explicit Evaluation(std::span<const Output> outputs) : outputs_(outputs.begin(), outputs.end()) {
    if (outputs.empty()) throw Error(ErrorCode::invalid_argument, "there is no output to assign");
    domain_ = Domain::of(outputs.front().destination);
    for (const Output& output : outputs) values_.push_back(validate(output));
  }

  Device device() const { return Access::make<Device>(domain_.device); }
  bool is_empty() const { return element_count(domain_.shape) == 0; }

  Graph graph() const {
    GraphBuilder builder(domain_.shape);
    std::vector<std::int64_t> numbers;
    numbers.reserve(values_.size());
    for (const NodePointer& value : values_) numbers.push_back(builder.add(value));
    for (std::size_t k = 0; k < numbers.size(); ++k)
      builder.store(numbers[k], outputs_[k].destination, outputs_[k].mode);
    return std::move(builder).finish();
  }

  void run_once() const {
    if (outputs_.size() == 1 && try_host_evaluation(*values_[0], state_of(outputs_[0].destination)))
      return;
    Graph flat = graph();
    if (!is_empty()) PreparedGraph(std::move(flat), *domain_.device).evaluate();
  }

  /// The first run prepares the graph, and later ones find it ready. Each of several threads that
  /// are here at once has its own.
  void run_and_keep() const {
    if (is_empty()) return;
    const auto kept = prepared_.lend([] { return std::optional<PreparedGraph>(); });
    std::optional<PreparedGraph>& prepared = *kept;
    if (!prepared || !prepared->refresh_constants()) {
      prepared.emplace(graph(), *domain_.device).offer_memo();
    }
    prepared->evaluate();
  }

  GraphRunner::Description describe() const {
    Graph flat = graph();
    if (is_empty()) return {domain_.device.get(), ""};
    return PreparedGraph::describe(std::move(flat), *domain_.device);
  }
  bool is_staged() const { return describe().device != domain_.device.get(); }

 private:
  NodePointer validate(const Output& output) {
    const Array& destination = output.destination;
    const Value& value = value_of(output.value);
    require_destination(state_of(destination));
    if (destination.shape() != domain_.shape) {
      throw Error(ErrorCode::invalid_argument, "the outputs of one pass must have one shape, not " +
                                                   to_string(domain_.shape) + " and " +
                                                   to_string(destination.shape()));
    }
    require_broadcast("assign", value.domain.shape, domain_.shape);
    domain_.join_device(Domain::of(destination));
    domain_.join_device(value.domain);
    // Only a copy can convert to a plugin's dtype, which it then does from the unrounded value.
    const bool is_known = destination.dtype().lane_dtype().is_builtin();
    return value.node_as(is_known ? destination.dtype() : value.lanes[0]->dtype, output.mode);
  }

  boost::container::small_vector<Output, 1> outputs_;
  Nodes values_;
  Domain domain_;
  mutable Pool<std::optional<PreparedGraph>> prepared_;
};

}  // namespace detail

void assign(const std::vector<Output>& outputs) { detail::Evaluation(outputs).run_once(); }

void Array::assign(const Expression& value, Mode mode) const {
  detail::Evaluation(std::array{Output{*this, value, mode}}).run_once();
}

Array evaluate(const Expression& value, std::optional<DType> dtype, Mode mode) {
  const detail::Value& state = detail::value_of(value);
  DType target = dtype.value_or(value.dtype());
  if (target.is_builtin()) target = vector_dtype(target, state.lane_count());
  Array result = empty(state.domain.require_device("evaluate"), value.shape(), target);
  result.assign(value, mode);
  return result;
}

void for_each(const Expression& call) {
  const detail::Value& value = detail::value_of(call);
  value.domain.require_device("run");
  detail::Graph graph = detail::graph_of(call);
  if (element_count(graph.shape) == 0) return;
  detail::PreparedGraph(std::move(graph), *value.domain.device).evaluate();
}

ExpressionPlan::ExpressionPlan(const std::vector<Output>& outputs)
    : state_(std::make_shared<const detail::Evaluation>(outputs)) {
  state_->describe();  // It finds what only the graph shows to be wrong.
}

void ExpressionPlan::run() const { state_->run_and_keep(); }

bool ExpressionPlan::is_staged() const { return state_->is_staged(); }

std::string ExpressionPlan::source() const { return state_->describe().source; }

std::string to_string(const ExpressionPlan& plan) {
  const detail::Evaluation& evaluation = *detail::Access::state(plan);
  const detail::Graph graph = evaluation.graph();
  std::ostringstream text;
  text << evaluation.device() << ", shape " << graph.shape << ": ";
  if (evaluation.is_empty()) return text.str() + "nothing to do";

  const detail::AliasAnalysis aliases(graph);
  text << (plan.is_staged() ? "staged through the cpu, in chunks" : "direct")
       << (aliases.checks_first() ? ", after a pass that only checks" : "");
  constexpr std::array verbs{"reads ", "", "reads through a pointer to ",
                             "writes through a pointer to ", "writes "};
  for (std::size_t k = 0; k < graph.operands.size(); ++k) {
    const detail::Operand& operand = graph.operands[k];
    if (!operand.array) continue;
    text << "\n  " << verbs.at(static_cast<std::size_t>(operand.role)) << operand.array->dtype()
         << (aliases.takes_temporary(k) ? ", by way of a temporary array" : "");
  }
  return text.str();
}

std::ostream& operator<<(std::ostream& out, const ExpressionPlan& plan) {
  return out << to_string(plan);
}

}  // namespace crosscast
