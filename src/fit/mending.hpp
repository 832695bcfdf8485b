#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimate/equations/equation_check.hpp"
#include "fit/fit_context.hpp"
#include "fit/run_record.hpp"

namespace hopfit {

/// What the test of the likelihood equations found, and what was done about it.
struct Mending {
  EquationCheck before;
  std::size_t exact_variables = 0, refined_variables = 0;
  std::optional<EquationCheck> after{};  ///< of the refined components
  std::vector<bool> collapsed{};  ///< by variable: refinement could not bring its component near the data

  bool has_failed() const { return after && after->collapsed; }
};

/// Nothing if every component has been fitted whole, by the full likelihood.
std::optional<EquationCheck> test_equations(const FitContext& context, const Estimates& estimates);

/// Tests the estimates. The components that fail are fitted exactly where that is affordable, and otherwise
/// refined. Under --refine, a named method's are all refined, whatever the test says.
std::optional<Mending> test_and_mend(const FitContext& context, Estimates& estimates);

/// Marks the parameters of collapsed components, and says what happened in run.json and the summary.
void report_mending(const FitContext& context, const Mending& mending, Estimates& estimates,
                    RunRecord& record, std::vector<std::string>& notes);

}  // namespace hopfit
