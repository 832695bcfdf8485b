#include "family/site_field.hpp"

#include <algorithm>
#include <cmath>

#include "model/shards.hpp"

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

namespace {

void add_site_scores(const PottsModel& model, std::size_t site, const LetterMatrix& sequences,
                     SequenceScores& scores) {
  const SiteField conditional(model, site);
  std::vector<double> field(model.levels);
  for (std::size_t row = 0; row < sequences.rows(); ++row) {
    const std::uint8_t letter = sequences.row(row)[site];
    if (letter == LetterMatrix::kGap) continue;
    conditional.compute(sequences.row(row), field);
    const double largest = std::ranges::max(field);
    double total = 0;
    for (const double value : field) total += std::exp(value - largest);
    scores.pseudo_log_likelihood[row] += field[letter] - largest - std::log(total);
    // Each coupling is met from both of its ends.
    scores.log_weight[row] += (field[letter] + model.fields[site * model.levels + letter]) / 2;
  }
}

struct SequencesTask {
  static constexpr std::string_view kKind = "score sequences";
  using Round = NoRound;
  using Request = LetterMatrix;
  using Result = SequenceScores;

  Lent<PottsModel> model;

  SequenceScores run(NoRound /*round*/, const LetterMatrix& sequences) const {
    SequenceScores scores{std::vector<double>(sequences.rows()), std::vector<double>(sequences.rows())};
    for (std::size_t site = 0; site < model->sites; ++site, check_cancelled())
      add_site_scores(*model, site, sequences, scores);
    return scores;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(model);
  }
};

}  // namespace

// Each shard rearranges the whole model, which takes as long as a few hundred rows.
SequenceScores score_sequences(const PottsModel& model, const LetterMatrix& sequences) {
  constexpr double kSecondsAPair = 5e-9;
  const std::size_t rows_each = std::clamp<std::size_t>(sequences.rows() / 16, 512, 4096);
  const std::span letters(sequences.letters);
  const auto cut = [&](std::size_t shard) {
    const auto rest = letters.subspan(shard * rows_each * model.sites);
    const auto own = rest.first(std::min(rest.size(), rows_each * model.sites));
    return LetterMatrix{model.sites, model.levels, {own.begin(), own.end()}};
  };
  const SequencesTask task{model};
  SequenceScores scores;
  Sharded(task).map_reduce({.count = (sequences.rows() + rows_each - 1) / rows_each,
                            .seconds = kSecondsAPair * static_cast<double>(letters.size() * model.sites),
                            .is_logged = keeps_checkpoint()},
                           {}, cut, [&](std::size_t, const SequenceScores& some) {
                             std::ranges::copy(some.pseudo_log_likelihood,
                                               std::back_inserter(scores.pseudo_log_likelihood));
                             std::ranges::copy(some.log_weight, std::back_inserter(scores.log_weight));
                           });
  return scores;
}

}  // namespace hopfit
