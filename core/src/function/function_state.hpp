// What a Function is a handle to: its definition, and the source that devices compile for it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "crosscast/function.hpp"
#include "function/signature.hpp"
#include "runtime/access.hpp"

namespace crosscast::detail {

struct Definition {
  Signature signature;
  std::string body;  ///< In braces. Empty for a declaration.
  int body_line = 1;
  std::string file = {};                              ///< Of an unquoted body.
  std::optional<DType> type_argument = std::nullopt;  ///< Of a generic function.
  std::vector<TypeAlias> type_aliases = {};           ///< No two have one spelling.
  std::vector<Function> dependencies = {};
  /// How an unquoted body lists each of `dependencies`. Empty if that is not known.
  std::vector<Spelling> dependency_spellings = {};
  std::vector<std::string> preambles = {};
  std::map<std::string, std::string> natives = {};  ///< A function's name, by its backend's.
  xc_host_loop host_loop = nullptr;
  std::string builtin = {};  ///< What an alias stands for.
};

/// The name of a function, and of a backend for which it has a native one.
using NativeBackend = std::pair<std::string, std::string>;

class FunctionState {
 public:
  explicit FunctionState(Definition definition);
  FunctionState(const FunctionState&) = delete;
  FunctionState& operator=(const FunctionState&) = delete;
  ~FunctionState() = default;

  const Definition& definition() const { return definition_; }
  const Signature& signature() const { return definition_.signature; }
  /// "f", "less<float>"
  const std::string& name() const { return name_; }
  /// The name in source. It ends in a hash of all the pieces, so that no other function has it.
  const std::string& symbol() const { return symbol_; }
  /// See xc_function. They live as long as this does.
  const std::vector<const char*>& pieces() const { return pieces_; }
  bool has_side_effects() const;
  /// The backends that it and its dependencies name, other than those that ship with Crosscast.
  const std::set<NativeBackend>& other_backends() const { return other_backends_; }

  const xc_function* abi() const { return &abi_; }

 private:
  void write_source();
  void find_other_backends();

  Definition definition_;
  std::string name_;
  std::string symbol_;
  std::vector<std::string> own_pieces_;
  std::vector<const char*> pieces_;
  std::vector<xc_dtype> parameter_dtypes_;
  std::vector<xc_passing> passing_;
  std::set<NativeBackend> other_backends_;
  xc_function abi_{};
};

inline const FunctionState& function_of(const Function& function) {
  return *Access::state(function);
}

}  // namespace crosscast::detail
