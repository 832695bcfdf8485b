#pragma once

#include <span>

#include "estimate/whole/supremum.hpp"
#include "estimate/whole/whole_problem.hpp"
#include "fit/run_record.hpp"
#include "hopfit/fit.hpp"

namespace hopfit {

/// Adds the deviance, its degrees of freedom and the information criteria to the summary and to run.json,
/// with the notes that they need. `impossible_rows` is a plane, or empty.
void report_statistics(const WholeProblem& problem, const Supremum& supremum,
                       std::span<const Word> impossible_rows, RunRecord& record, FitSummary& summary);

/// P(chi-square > statistic); NaN without degrees of freedom.
double chi_square_p_value(double statistic, double df);

}  // namespace hopfit
