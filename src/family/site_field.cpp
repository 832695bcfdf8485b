#include "family/site_field.hpp"

#include <algorithm>
#include <cmath>

#include "machine/parallel_for.hpp"

namespace hopfit {

SiteField::SiteField(const PottsModel& model, std::size_t site)
    : own_(std::span(model.fields).subspan(site * model.levels, model.levels)),
      rows_(model.sites * model.table_size()) {
  const std::size_t levels = model.levels;
  for (std::size_t other = 0; other < site; ++other)
    std::ranges::copy(model.table(other, site), &rows_[other * model.table_size()]);
  for (std::size_t other = site + 1; other < model.sites; ++other) {
    const std::span<const float> table = model.table(site, other);
    for (std::size_t a = 0; a < levels; ++a) {
      for (std::size_t b = 0; b < levels; ++b)
        rows_[(other * levels + b) * levels + a] = table[a * levels + b];
    }
  }
}

void SiteField::compute(std::span<const std::uint8_t> sequence, std::span<double> field) const {
  const std::size_t levels = own_.size();
  std::ranges::copy(own_, field.begin());
  for (std::size_t other = 0; other < sequence.size(); ++other) {
    if (sequence[other] == LetterMatrix::kGap) continue;
    const float* const row = &rows_[(other * levels + sequence[other]) * levels];
    for (std::size_t a = 0; a < levels; ++a) field[a] += row[a];
  }
}

SequenceScores score_sequences(const PottsModel& model, const LetterMatrix& sequences) {
  SequenceScores scores{std::vector<double>(sequences.rows()), std::vector<double>(sequences.rows())};
  Stage stage("scoring", static_cast<double>(model.sites));
  for (std::size_t site = 0; site < model.sites; ++site) {
    const SiteField conditional(model, site);
    const auto score_row = [&](std::vector<double>& field, std::size_t row) {
      const std::uint8_t letter = sequences.row(row)[site];
      if (letter == LetterMatrix::kGap) return;
      conditional.compute(sequences.row(row), field);
      const double largest = std::ranges::max(field);
      double total = 0;
      for (const double value : field) total += std::exp(value - largest);
      scores.pseudo_log_likelihood[row] += field[letter] - largest - std::log(total);
      // Each coupling is met from both of its ends.
      scores.log_weight[row] += (field[letter] + model.fields[site * model.levels + letter]) / 2;
    };
    parallel_for_with(sequences.rows(), [&] { return std::vector<double>(model.levels); }, score_row,
                      {.grain = 512});
    stage.advance();
  }
  return scores;
}

}  // namespace hopfit
