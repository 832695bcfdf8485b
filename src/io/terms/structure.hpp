#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hopfit/options.hpp"
#include "io/dataset/header.hpp"
#include "model/term_set.hpp"

// A model's terms as the user gave them, bound to a data file's columns. Everything throws InputError.
namespace hopfit {

struct Structure {
  std::vector<ColumnId> columns;  ///< the model's variables, ascending
  Generators generators;          ///< of positions in `columns`
  bool named = false;             ///< whether the columns were found by name
  std::vector<std::string> notes;
};

/// Reads whichever of a model file, formula, graph and lattice the options give.
Structure read_structure(const ModelOptions& options, const Header& header);

/// One generator a line, its names separated by commas. Lines that start with # are comments.
Structure parse_model_file(std::string_view text, std::string_view file, const Header& header);

/// An R formula such as "a*b + b*c*d" or ".^2 - a:b".
Structure parse_formula(std::string_view formula, const Header& header);

/// The structure whose variables are the columns in these generators.
Structure structure_of(const Ragged<ColumnId>& generators, const Header& header);

/// The largest clique that --order makes a term.
std::size_t parse_order(std::string_view order);

}  // namespace hopfit
