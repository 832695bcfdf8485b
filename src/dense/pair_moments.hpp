#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dense/potts_model.hpp"

namespace hopfit {

/// The letters' frequencies as a PottsModel's fields, and their covariances as its tables. Each is taken over
/// the sequences that have no gap there. `weights` may be empty. Reuses the memory of `moments`.
void measure_moments(const LetterMatrix& sequences, std::span<const double> weights, PottsModel& moments);

/// Pearson's, over all cells.
double correlation_of_tables(const PottsModel& first, const PottsModel& second);

/// Calls visit(i, j) for each i < j, on all threads.
void for_each_site_pair(std::size_t sites, const std::function<void(std::size_t, std::size_t)>& visit);

}  // namespace hopfit
