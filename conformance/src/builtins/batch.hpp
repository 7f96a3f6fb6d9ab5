// Many built-ins in one kernel, since a device may take a second to compile one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "builtins/arguments.hpp"
#include "builtins/call.hpp"
#include "case.hpp"

namespace crosscast::conformance {

/// One overload of a row of the table.
struct Use {
  const sdk::Operation* operation;
  /// The names of the arguments that stay scalars beside short vectors: "yz" for a clamp.
  std::string_view scalars = {};

  bool is_scalar(int parameter) const {
    return scalars.find(argument_names[column_of(*operation, parameter)]) != std::string_view::npos;
  }
};

enum class Form {
  expression,  ///< Each result is an output of one pass.
  function     ///< Each is a statement in the body of one user function.
};

struct Batch {
  Form form;
  DType element;
  int lanes;
  std::vector<Use> uses;

  /// "float32x4/function/acos..fmod"
  std::string name() const;
};

/// At `thorough`, every row but the atomics, for each type and width, in both forms.
std::vector<Batch> batches(Depth depth);

/// What the device gave for one result of one use.
struct Answers {
  Use use;
  int result;
  DType dtype;
  int lanes;
  Column values;
};

std::vector<Answers> run_batch(Context& context, const Batch& batch, const Arguments& arguments);

/// The call behind `answers.values[at]`.
Call call_at(const Batch& batch, const Arguments& arguments, const Answers& answers,
             std::int64_t at);

}  // namespace crosscast::conformance
