#include "builtins/batch.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "crosscast/function.hpp"
#include "evaluation.hpp"
#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

constexpr std::array vector_widths{2, 3, 4, 8, 16};

constexpr std::pair<std::string_view, std::string_view> mixed_overloads[] = {
    {"fmax", "y"}, {"fmin", "y"}, {"ldexp", "n"}, {"clamp", "yz"},     {"max", "y"},
    {"min", "y"},  {"mix", "z"},  {"step", "x"},  {"smoothstep", "xy"}};

bool is_geometric(const Use& use) {
  return use.operation->group == "short_vectors" && !use.operation->takes('M');
}

bool has_width(const Use& use, Form form, int lanes) {
  const sdk::Operation& operation = *use.operation;
  if (operation.takes('M')) return lanes != 1 && lanes != 3;
  if (operation.name == "cross") return lanes == 3 || lanes == 4;
  if (lanes == 1) return use.scalars.empty() && (form == Form::function || !operation.takes('V'));
  return operation.group != "cuda_spellings" && (lanes <= 4 || !is_geometric(use));
}

/// The uses for one type, in parts that each fit a kernel. The last part is the geometric ones.
std::vector<std::vector<Use>> parts_of(Form form, DType element) {
  std::vector<const sdk::Operation*> operations;
  operations.reserve(sdk::builtins.size() + sdk::operators.size());
  for (const sdk::Operation& row : sdk::builtins) operations.push_back(&row);
  if (form == Form::expression) {
    for (const sdk::Operation& row : sdk::operators) operations.push_back(&row);
  }

  const std::size_t room = form == Form::expression ? 18 : 36;
  std::vector<std::vector<Use>> parts;
  std::vector<Use> geometric;
  std::size_t results = room;
  for (const sdk::Operation* operation : operations) {
    if (operation->is_atomic() || !operation->types.contains(element.id())) continue;
    if (is_geometric({operation})) {
      geometric.push_back({operation});
      continue;
    }
    if (results >= room) {
      parts.emplace_back();
      results = 0;
    }
    results += operation->results.size();
    parts.back().push_back({operation});
    for (const auto& [name, scalars] : mixed_overloads) {
      if (name == operation->name) parts.back().push_back({operation, scalars});
    }
  }
  if (!geometric.empty()) parts.push_back(geometric);
  return parts;
}

/// `turn` differs from part to part, so that the widths come in rotation.
bool is_sampled(const Batch& batch, Depth depth, std::size_t turn) {
  if (depth == Depth::thorough) return true;
  const DType element = batch.element;
  const bool is_expression = batch.form == Form::expression;
  if (is_geometric(batch.uses.front())) {
    if (depth == Depth::quick) return element == float32 && batch.lanes == 3 && is_expression;
    return batch.lanes == 3 || (element == float32 && batch.lanes != (is_expression ? 1 : 2));
  }
  if (depth == Depth::quick) {
    if (!is_expression && element == int8) return batch.lanes == 4;
    return batch.lanes == 1 && (element == float32 || (is_expression && element == int32));
  }
  // Expressions reach a device lane by lane, so a few types stand for all.
  const bool has_vectors =
      !is_expression || element == float32 || element == int16 || element == uint64;
  return batch.lanes == 1 ||
         (has_vectors && batch.lanes == vector_widths[turn % vector_widths.size()]);
}

/// With no values yet.
std::vector<Answers> answers_for(const Batch& batch) {
  std::vector<Answers> all;
  for (const Use& use : batch.uses) {
    const sdk::Operation& operation = *use.operation;
    for (int result = 0; result < std::ssize(operation.results); ++result) {
      const char letter = operation.results[result];
      const bool is_vector = !operation.takes('V') || letter == 'V' || letter == 'S';
      all.push_back(
          {use, result, dtype_of_letter(letter, batch.element), is_vector ? batch.lanes : 1});
    }
  }
  return all;
}

void run_as_expressions(Context& context, const std::vector<Expression>& inputs,
                        std::vector<Answers>& all) {
  std::vector<Expression> values;
  for (const Answers& answers : all) {
    const sdk::Operation& operation = *answers.use.operation;
    std::vector<Expression> operands;
    for (int k = 0; k < std::ssize(operation.parameters); ++k) {
      const Expression& input = inputs[column_of(operation, k)];
      operands.push_back(answers.use.is_scalar(k) ? input.lane(0) : input);
    }
    values.push_back(apply_builtin(operation.name, operands, answers.result));
    if (const DType dtype = vector_dtype(answers.dtype, answers.lanes);
        values.back().dtype() != dtype) {
      fail(operation.name, " gives ", values.back().dtype(), ", not ", dtype);
    }
  }
  const std::vector<Array> arrays = compute_all(context, values);
  for (std::size_t number = 0; number < all.size(); ++number) {
    all[number].values = to_column(arrays[number]);
    if (all[number].dtype == bool_) all[number].dtype = uint8;  // It must be 0 or 1.
  }
}

std::string type_name(DType dtype, int lanes) {
  return text(sdk::dialect_name(dtype.id()), lanes == 1 ? "" : std::to_string(lanes));
}

/// Statements that append each lane of `value` to the results: a float as its bits, and an integer
/// as a ulong, which shows whether it was signed.
std::string record(const Batch& batch, const Answers& answers, const std::string& value) {
  const auto append = [&](const std::string& lane) {
    if (!number_format(answers.dtype).is_float())
      return text(" results[next++] = (ulong)", lane, ";");
    return text(" results[next++] = ", answers.dtype == float32 ? "as_uint(" : "as_ulong(", lane,
                ");");
  };
  if (answers.lanes == 1) return append(value);
  const DType dtype = answers.dtype == bool_ ? dtype_of_letter('I', batch.element) : answers.dtype;
  std::string statements = text(" { ", type_name(dtype, answers.lanes), " r = ", value, ";");
  for (int lane = 0; lane < answers.lanes; ++lane)
    statements += append(text("r.s", std::hex, lane));
  return statements + " }";
}

/// One line for each use, so that a compiler's message points at the built-in.
std::string statements_for(const Batch& batch, const std::vector<Answers>& all) {
  std::string body;
  for (auto answers = all.begin(); answers != all.end(); ++answers) {
    const Use& use = answers->use;
    std::string call = text(use.operation->name, "(");
    for (int k = 0; k < std::ssize(use.operation->parameters); ++k) {
      call += text(k == 0 ? "" : ", ", argument_names[column_of(*use.operation, k)],
                   use.is_scalar(k) ? ".s0" : "");
    }
    if (use.operation->results.size() == 1) {
      body += record(batch, *answers, call + ")") + "\n";
    } else {
      const Answers& first = *answers++;
      body += text(" { ", type_name(answers->dtype, batch.lanes), " second;",
                   record(batch, first, call + ", &second)"), record(batch, *answers, "second"),
                   " }\n");
    }
  }
  return body;
}

void run_as_function(Context& context, const Batch& batch, std::vector<Expression> inputs,
                     std::vector<Answers>& all) {
  inputs.pop_back();  // Only an operator takes a bool.
  std::string source = "int built_ins(";
  for (std::size_t number = 0; number < inputs.size(); ++number) {
    const DType dtype = dtype_of_letter(argument_letters[number], batch.element);
    source += text(type_name(dtype, batch.lanes), " ", argument_names[number], ", ");
  }
  source += "long next, ulong* results) {\n" + statements_for(batch, all) + " return 0;\n}";

  std::int64_t row_size = 0;
  for (const Answers& answers : all) row_size += answers.lanes;
  const std::int64_t rows = inputs.front().shape()[0];
  const Array results = empty(context.device, {rows * row_size}, uint64);
  inputs.insert(inputs.end(), {element_index() * row_size, results});
  compute(context, function(source).call(inputs));

  const Column table = to_column(results);
  auto next = table.begin();
  for (std::int64_t row = 0; row < rows; ++row) {
    for (Answers& answers : all) {
      answers.values.insert(answers.values.end(), next, next + answers.lanes);
      next += answers.lanes;
    }
  }
  for (Answers& answers : all) {
    const Format& format = number_format(answers.dtype);
    if (!format.is_float())
      answers.dtype = format.kind == DTypeKind::unsigned_integer ? uint64 : int64;
  }
}

}  // namespace

std::string Batch::name() const {
  return text(element, lanes == 1 ? "" : text("x", lanes),
              form == Form::expression ? "/expression/" : "/function/",
              uses.front().operation->name, "..", uses.back().operation->name);
}

std::vector<Batch> batches(Depth depth) {
  std::vector<Batch> chosen;
  for (const Form form : {Form::expression, Form::function}) {
    std::size_t turn = 0;
    for (const DType element : builtin_dtypes) {
      for (const std::vector<Use>& part : parts_of(form, element)) {
        ++turn;
        for (const int lanes : {1, 2, 3, 4, 8, 16}) {
          Batch batch{form, element, lanes, part};
          std::erase_if(batch.uses, [&](const Use& use) { return !has_width(use, form, lanes); });
          if (!batch.uses.empty() && is_sampled(batch, depth, turn)) chosen.push_back(batch);
        }
      }
    }
  }
  return chosen;
}

std::vector<Answers> run_batch(Context& context, const Batch& batch, const Arguments& arguments) {
  std::vector<Expression> inputs;
  for (std::size_t number = 0; number < arguments.size(); ++number) {
    const DType dtype = dtype_of_letter(argument_letters[number], batch.element);
    inputs.emplace_back(to_array(context.device, dtype, arguments[number], batch.lanes));
  }
  std::vector<Answers> all = answers_for(batch);
  if (batch.form == Form::expression) {
    run_as_expressions(context, inputs, all);
  } else {
    run_as_function(context, batch, inputs, all);
  }
  return all;
}

Call call_at(const Batch& batch, const Arguments& arguments, const Answers& answers,
             std::int64_t at) {
  const sdk::Operation& operation = *answers.use.operation;
  Call call{.operation = &operation,
            .element = batch.element,
            .is_in_function = batch.form == Form::function,
            .lanes = batch.lanes,
            .lane = static_cast<int>(at % answers.lanes),
            .result = answers.result};
  for (int k = 0; k < std::ssize(operation.parameters); ++k) {
    call.arguments[k] = {dtype_of_letter(operation.parameters[k], batch.element),
                         &arguments[column_of(operation, k)][at / answers.lanes * batch.lanes],
                         answers.use.is_scalar(k)};
  }
  return call;
}

}  // namespace crosscast::conformance
