#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hopfit/options.hpp"

namespace hopfit {

/// Variables' names, each with one of its levels.
using Cell = std::vector<std::pair<std::string, std::string>>;

/// Which terms a model has, by the names of their variables. Every subset of a term is a term too.
/// Mistakes are found when the terms meet the data, and throw InputError.
class Terms {
 public:
  /// As the order of a graph or a lattice: every clique is a term.
  static constexpr std::size_t kCliques = SIZE_MAX;

  /// Such as "a*b + b*c*d", or ".^2" for all pairs.
  static Terms formula(std::string text);
  /// Each list is a term. A graph is its edges, and a list of one for each vertex without any.
  /// With an `order` above 2, the graph's cliques up to that size are terms too.
  static Terms generators(std::vector<std::vector<std::string>> lists, std::size_t order = 2);
  /// Over all the variables in their order, the last index fastest.
  static Terms lattice(std::vector<std::size_t> sides, bool periodic = false, std::size_t order = 2);

  /// The same terms, in a model that rules these cells out: its structural zeros.
  Terms without(std::vector<Cell> impossible) const;

 private:
  friend struct TermsContent;
  explicit Terms(std::shared_ptr<const struct TermsContent> content) : content_(std::move(content)) {}

  std::shared_ptr<const TermsContent> content_;
};

/// As columns_needed() in hopfit/data.hpp, for a fit of these terms.
std::vector<std::size_t> columns_needed(std::vector<std::string> names, DataOptions& options,
                                        const Terms& terms);

}  // namespace hopfit
