#pragma once

#include <string>
#include <vector>

#include "data/dataset.hpp"

namespace hopfit {

/// Data from a source, and what the user should be told about how it was read.
struct LoadedData {
  Dataset data;
  std::vector<std::string> notes;  ///< sentences for the summary
  std::string count_column;        ///< the column that gave the counts, if any
  std::string fingerprint;
  /// From load_data_for(): each variable's place in the file, which is past the last for one that it lacks.
  std::vector<VariableId> source_columns{};
  Dataset groups{};  ///< the --by column alone, or no variable
};

}  // namespace hopfit
