#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "hopfit/data.hpp"
#include "hopfit/options.hpp"
#include "hopfit/terms.hpp"
#include "input/data_source.hpp"
#include "model/distribution.hpp"

// Loads what a command works on. Everything here throws InputError for bad input.
namespace hopfit {

/// Data and the terms to fit to it.
struct Problem {
  Dataset data;  ///< the model's variables only, in the file's column order
  TermSet terms;
  std::vector<std::string> notes;  ///< sentences for the summary: columns left out, constant variables, ...
  std::string data_fingerprint;
  std::string model_fingerprint;
  std::vector<ImpossibleCells> impossible{};
  Dataset groups{};  ///< as in LoadedData
};

Problem load_problem(DataSource& file, const DataOptions& data, const Terms& asked);
Problem load_problem(const Data& data, const Terms& asked);

/// Every column that --columns and --drop allow, for commands that have no model.
LoadedData load_data(DataSource& file, const DataOptions& options);
LoadedData load_data(const Data& data);

/// The columns of a model's variables, found by name, with the model's order of variables and of levels.
/// Data `to_complete` may lack some of the columns, and its rows of empty cells are rows of missing values,
/// not spreadsheet padding.
LoadedData load_data_for(DataSource& file, const DataOptions& options, std::span<const Variable> variables,
                         bool to_complete = false);
LoadedData load_data_for(const Data& data, std::span<const Variable> variables, bool to_complete = false);

}  // namespace hopfit
