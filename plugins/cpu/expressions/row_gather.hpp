#pragma once

#include <optional>

#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {

/// Runs a graph that only stores what it gathers, if each row of its layout is one run of the
/// array: a lookup in a table of embeddings, say. It then computes a place for each row, and not
/// for each element. Gives nothing for any other graph.
std::optional<xc_status> gather_rows(const xc_graph& graph, const Resources& resources,
                                     const Program::FindFunction& find_function);

}  // namespace crosscast::cpu
