// Writing to an array: the rules on shapes, overlap and constants, above the passes over memory.
#pragma once

#include <optional>

#include "array/array_state.hpp"
#include "copy/pass.hpp"
#include "crosscast/copy.hpp"

namespace crosscast::detail {

void require_writable(const ArrayState& array);

/// Sets every element to one value, which is converted before anything is written.
void fill(const ArrayState& destination, const ElementBytes& value, Mode mode);

/// A copy that is ready to run. The arrays must outlive it.
class Assignment {
 public:
  /// Validates, simplifies and resolves. Throws Error.
  Assignment(const ArrayState& source, const ArrayState& destination, const CopyOptions& options);

  void run() const;

  /// None if there is nothing to do, and two if the values go by way of a temporary array.
  std::vector<const Route*> routes() const;

 private:
  /// Runs the first pass, and throws for a misfit.
  void convert_into(const Memory& target) const;

  const ArrayState& source_;
  const ArrayState& destination_;
  Mode mode_;
  std::optional<Pass> conversion_;
  std::optional<Pass> write_back_;
};

}  // namespace crosscast::detail
