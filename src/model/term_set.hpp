#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/ragged.hpp"
#include "model/variable.hpp"

namespace hopfit {

using TermId = std::uint32_t;
inline constexpr TermId kNoTerm = ~TermId{0};

/// Sets of variables whose subsets are a model's terms.
using Generators = Ragged<VariableId>;

/// The terms of a hierarchical model, and the layout of its parameters.
///
/// A term is an ascending list of variables, and every non-empty subset of a term is a term. It has one
/// parameter for each combination of non-baseline levels, the last variable's level changing fastest.
class TermSet {
 public:
  TermSet() = default;
  /// `terms` must be closed under subsets; their order is kept.
  TermSet(std::vector<std::uint32_t> levels, Ragged<VariableId> terms);

  /// Every subset of every generator, and every main effect, ordered by size and then by variables.
  /// Constant variables are left out of the terms. Throws InputError past the limits.
  static TermSet generated_by(std::vector<std::uint32_t> levels, const Generators& generators);

  std::size_t variable_count() const { return levels_.size(); }
  std::uint32_t levels(VariableId v) const { return levels_[v]; }
  const std::vector<std::uint32_t>& levels() const { return levels_; }

  std::size_t size() const { return terms_.size(); }
  std::span<const VariableId> operator[](TermId term) const { return terms_[term]; }
  /// The terms that hold v, ascending.
  std::span<const TermId> containing(VariableId v) const { return containing_[v]; }
  /// The term without its variable at `position`; kNoTerm for a main effect.
  TermId without(TermId term, std::size_t position) const {
    if (has_higher_order()) return facets_[terms_.start(term) + position];
    return terms_[term].size() == 1 ? kNoTerm : main_effects_[terms_[term][1 - position]];
  }
  /// Whether some term has three or more variables.
  bool has_higher_order() const { return !facets_.empty(); }
  /// The term with these ascending variables, or kNoTerm.
  TermId find(std::span<const VariableId> variables) const;
  /// Whether no larger term holds this one.
  bool is_generator(TermId term) const { return is_generator_[term]; }

  std::size_t parameter_count() const { return offsets_.back(); }
  std::size_t parameter_count(TermId term) const { return offsets_[term + 1] - offsets_[term]; }
  /// The number of parameters in the terms that hold v.
  std::size_t parameters_with(VariableId v) const;
  /// The index of the term's first parameter; offset(size()) is parameter_count().
  std::size_t offset(TermId term) const { return offsets_[term]; }
  /// The number of cells in the term's full table, baselines included.
  std::size_t cell_count(TermId term) const;

  /// Writes the levels (each at least 1) of the term's parameter number `index`, counted within the term.
  void parameter_levels(TermId term, std::size_t index, std::span<Level> out) const;
  /// The index among all parameters of the term's parameter at these non-baseline levels.
  std::size_t parameter_at(TermId term, std::span<const Level> at) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(levels_, terms_, containing_, main_effects_, facets_, is_generator_, offsets_, is_in_order_);
  }

 private:
  void link_facets();

  std::vector<std::uint32_t> levels_;
  Ragged<VariableId> terms_;
  Ragged<TermId> containing_;
  std::vector<TermId> main_effects_;  // by variable
  std::vector<TermId> facets_;        // in step with the terms' variables; empty in a pairwise model
  std::vector<bool> is_generator_;
  std::vector<std::uint32_t> offsets_{0};
  bool is_in_order_ = true;  // by size, and then by variables
};

}  // namespace hopfit
