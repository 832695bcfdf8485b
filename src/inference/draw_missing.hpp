#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "data/columns.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// One step of a chain on each row's missing values, for EM: impute(), and then an exact joint draw of the
/// values that are missing together with a strongly tied partner. Moving one value at a time, such a pair
/// would hardly ever change, and the estimates would lean towards the chain's start.
Columns draw_missing(const TermSet& terms, std::span<const double> parameters, const Columns& data,
                     const Columns* previous, int sweeps, std::uint64_t seed);

/// The same joint draw for chains on the whole model, whose `rows` are complete. Nothing if no variables are
/// tied tightly enough to freeze, or if their terms have over 300 parameters, which would cost too much.
std::optional<Columns> redraw_frozen(const TermSet& terms, std::span<const double> parameters,
                                     const Columns& rows, std::uint64_t seed);

}  // namespace hopfit
