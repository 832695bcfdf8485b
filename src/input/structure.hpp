#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/terms.hpp"
#include "input/header.hpp"
#include "model/distribution.hpp"

// A model's terms as the user gave them, bound to some data's columns. Everything throws InputError.
namespace hopfit {

struct Structure {
  std::vector<ColumnId> columns;  ///< the model's variables, ascending
  Generators generators;          ///< of positions in `columns`
  bool named = false;             ///< whether the columns were found by name
  std::vector<std::string> notes;
  std::vector<ColumnId> mentioned{};  ///< all that a formula names, even if only to remove them
};

/// What a Terms holds.
struct TermsContent {
  static const TermsContent& of(const Terms& terms) { return *terms.content_; }
  Terms into_value() && { return Terms(std::make_shared<const TermsContent>(std::move(*this))); }

  std::function<Structure(const Header&)> bind;
  std::function<std::vector<ImpossibleCells>(std::span<const Variable>)> impossible{};  ///< may be empty
};

/// An R formula such as "a*b + b*c*d" or ".^2 - a:b".
Structure parse_formula(std::string_view formula, const Header& header);

/// The structure whose variables are the columns in these generators.
Structure structure_of(const Ragged<ColumnId>& generators, const Header& header);

/// A graph's structure with its cliques up to this size as the terms.
Structure with_cliques(Structure graph, std::size_t order);

}  // namespace hopfit
