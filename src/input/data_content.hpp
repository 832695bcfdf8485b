#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hopfit/data.hpp"
#include "input/levels.hpp"
#include "input/loaded_data.hpp"

namespace hopfit {

/// What a Data holds.
struct DataContent {
  static const DataContent& of(const Data& data) { return *data.content_; }
  /// Data that need no checks: those of a file that has been read, and a model's own draws.
  static Data trusted(LoadedData loaded);
  Data into_value() && { return Data(std::make_shared<const DataContent>(std::move(*this))); }

  struct Origin {
    VariableId column = 0;
    std::shared_ptr<const Levels> levels{};  ///< null unless they were inferred from the labels
    bool has_too_many_levels = false;        ///< which is refused only if the variable is used
  };

  LoadedData loaded;
  std::vector<std::string> names;  ///< of all columns, those of counts and weights included
  std::vector<Origin> origins;     ///< by variable
  DataOptions options;             ///< without what has been applied or does not apply
  bool is_selection = false;       ///< the user listed the columns
  bool is_trusted = false;
  std::vector<std::string> ordered_factors;
};

}  // namespace hopfit
