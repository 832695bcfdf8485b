#pragma once

#include "fit/model_content.hpp"
#include "learn/learner.hpp"

namespace hopfit {

/// Learns again from subsamples, and adds two tables to `tables`, with a note and a record in `learned`.
///
/// "bootstrap" has, for each edge of the model or of any half-sample, how often it was selected and a 95%
/// percentile interval of its weight. An estimate varies among half-samples as it would among new samples of
/// the full size. Drawing with replacement would do that too, but it doubles a null edge's statistic.
///
/// "stability" has the correlation of the centralities with the model's as more cases are dropped.
void bootstrap(const Learner& learner, LearnedModel& learned, decltype(ModelContent::tables)& tables);

}  // namespace hopfit
