#pragma once

#include <span>
#include <vector>

#include "model/graph.hpp"
#include "scores/contrasts.hpp"

namespace hopfit {

/// A sparse matrix, row by row.
struct LinearMap {
  struct Entry {
    std::size_t column;
    double value;
  };

  std::vector<double> times(std::span<const double> x) const;
  std::vector<double> transposed_times(std::span<const double> y) const;

  Ragged<Entry> rows;
  std::size_t columns = 0;
};

/// A model whose parameters are theta = A beta. The coefficients beta are laid out term by term: a main
/// effect has one for each level but the baseline, and an interaction one for each of its features.
class ScoreBasis {
 public:
  /// Keeps references to the last two.
  ScoreBasis(std::span<const Variable> variables, const TermSet& model_terms, const Frequencies& shares);
  ScoreBasis(const ScoreBasis&) = delete;
  ScoreBasis& operator=(const ScoreBasis&) = delete;

  std::size_t size() const { return features_.size(); }
  /// Every coefficient, in order.
  std::vector<std::size_t> all() const;
  std::size_t offset(TermId term) const { return offsets_[term]; }
  /// Empty for a main effect.
  const Feature& feature(std::size_t coefficient) const { return features_[coefficient]; }
  /// The first coefficient of a variable that varies.
  std::size_t main_effect(VariableId v) const { return offset(terms.find({&v, 1})); }
  /// How many times a covariate's slope a main effect has to offset: for the covariate's own, the spreads
  /// from its baseline to the level, and for a neighbour's, its drag if that is large. Otherwise 0.
  double distance(std::size_t coefficient) const { return distances_[coefficient]; }
  /// How many spreads a numeric variable's farthest value lies from its mean. 0 for any other variable.
  double reach(VariableId v) const { return reaches_[v]; }
  /// Each feature in these complete rows, a coefficient's together. A main effect's is centred too.
  void evaluate(const UnpackedRows& rows, std::size_t first, std::size_t count, double* out) const;

  /// The beta of a theta that has one.
  std::vector<double> coefficients_of(std::span<const double> parameters) const;
  /// The transpose of that map: a gradient in theta that A' takes to this one.
  std::vector<double> as_parameter_gradient(std::vector<double> gradient) const;

  const TermSet& terms;
  const Frequencies& frequencies;
  const Graph graph{terms};
  LinearMap to_parameters;  ///< A, to baseline coding
  /// To the coefficients of products of raw scores and indicators. A main effect's rows are empty.
  LinearMap to_raw;
  /// The same data chose the terms, so their estimates are too large, and the default prior is firmer.
  bool is_selected = false;

 private:
  template <class Add>
  void expand_to_parameters(TermId term, std::size_t coefficient, const Add& add) const;
  template <class Add>
  void expand_to_raw(TermId term, std::size_t coefficient, const Add& add) const;
  void measure_covariate(VariableId v);
  void solve_gram(std::span<double> vector) const;

  Contrasts contrasts_;
  std::vector<Feature> features_;
  std::vector<std::size_t> offsets_;
  std::vector<double> distances_, reaches_;
  LinearMap to_centred_;  // the blocks of A that stay within a term
};

}  // namespace hopfit
