#include "estimate/whole/term_table.hpp"

#include <cmath>
#include <numeric>

namespace hopfit {

TermTable::TermTable(const TermSet& terms, TermId term) : terms_(terms), term_(term) {
  cell_parameters(terms, term, parameters_);
}

std::vector<double> TermTable::margin(std::span<const double> feature_counts) const {
  std::vector<double> table;
  margin_from_features(terms_, term_, parameters_, feature_counts, table);
  return table;
}

void TermTable::set_features(std::vector<double> counts, std::span<double> feature_counts) const {
  step_from_baselines(terms_, term_, counts, [](double& baseline, double other) { baseline += other; });
  for (std::size_t cell = 0; cell < counts.size(); ++cell) feature_counts[parameters_[cell]] = counts[cell];
}

std::vector<double> TermTable::sum_out(std::span<const double> table, VariableId variable) const {
  std::vector<double> sums;
  for_each_line(terms_, term_, 0,
                [&](std::size_t first, std::size_t stride, std::size_t length, VariableId v) {
                  if (v != variable) return;
                  double& sum = sums.emplace_back(0);
                  for (std::size_t i = 0; i < length; ++i) sum += table[first + i * stride];
                });
  return sums;
}

void TermTable::add_estimates(std::vector<double> counts, double power, std::span<double> estimates) const {
  for (double& count : counts) count = count > 0 ? std::log(count) : 0;
  add_contrasts(counts, power, estimates);
}

void TermTable::add_contrasts(std::vector<double>& logs, double power, std::span<double> estimates) const {
  to_baseline_coding(terms_, term_, logs);
  for (std::size_t cell = 1; cell < logs.size(); ++cell) estimates[parameters_[cell]] += power * logs[cell];
}

// An estimate is a sum of log counts with signs, so its variance is the sum of their inverses.
std::vector<double> TermTable::variances(std::vector<double> counts) const {
  for (double& count : counts) count = 1 / count;
  step_from_baselines(terms_, term_, counts, [](double baseline, double& other) { other += baseline; });
  return counts;
}

double saturated_log_likelihood(std::span<const double> counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  long double sum = 0;
  for (const double count : counts) sum += count > 0 ? count * std::log(count / total) : 0;
  return static_cast<double>(sum);
}

}  // namespace hopfit
