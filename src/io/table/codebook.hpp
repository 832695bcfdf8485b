#pragma once

#include <string>
#include <vector>

#include "data/columns.hpp"
#include "hopfit/options.hpp"
#include "input/levels.hpp"
#include "io/table/label_pool.hpp"
#include "io/table/label_rows.hpp"
#include "model/ragged.hpp"

namespace hopfit {

/// The level of every label in every column. Columns with the same labels share one entry.
class Codebook {
 public:
  /// `labels` lists each column's labels; `names` and `file` are for the variables and for messages.
  Codebook(const Ragged<LabelId>& labels, const LabelPool& pool, std::vector<std::string> names,
           const std::vector<bool>& is_numeric, const std::string& file, const DataOptions& options);

  const std::vector<Variable>& variables() const { return variables_; }
  std::vector<Variable> take_variables() { return std::move(variables_); }
  /// The same object for columns with the same labels, so that a million like columns are checked once.
  const Levels& levels_of(VariableId v) const { return entries_[entry_of_[v]].levels; }

  /// Throws InputError if a label is not in the book, which means that the file changed between two readings.
  Columns encode(const LabelRows& rows, std::size_t label_count) const;

 private:
  static constexpr std::uint32_t kUnknown = ~std::uint32_t{0};

  struct Entry {
    std::vector<LabelId> labels;
    Levels levels;
    bool has_missing = false;

    std::uint32_t level_count() const {
      return levels.names.empty() ? 1 : static_cast<std::uint32_t>(levels.names.size());
    }
    /// `planes_of` is work space, all kUnknown before and after:
    /// as bits, the planes in which a label has a one.
    void encode(const LabelRows& rows, std::size_t column, std::vector<std::uint32_t>& planes_of,
                Word* words) const;
  };

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> entry_of_;
  std::vector<Variable> variables_;
};

}  // namespace hopfit
