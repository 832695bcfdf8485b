#pragma once

#include <span>
#include <vector>

#include "dense/potts_model.hpp"

namespace hopfit {

/// The log-weights of one site's letters, given the rest of a sequence: h_i(a) + sum_j J_ij(a, x_j).
class SiteField {
 public:
  SiteField(const PottsModel& model, std::size_t site);

  /// Writes one for each level. An ignored gap adds nothing.
  void compute(std::span<const std::uint8_t> sequence, std::span<double> field) const;

 private:
  std::span<const float> own_;
  std::vector<float> rows_;  // by the other site, its level, and then this site's
};

struct SequenceScores {
  std::vector<double> pseudo_log_likelihood;  ///< sum_i log p(x_i | the rest), over the sites without gaps
  std::vector<double> log_weight;             ///< log p(x) + log Z

  template <class Archive>
  void transfer(Archive& archive) {
    archive(pseudo_log_likelihood, log_weight);
  }
};

SequenceScores score_sequences(const PottsModel& model, const LetterMatrix& sequences);

}  // namespace hopfit
