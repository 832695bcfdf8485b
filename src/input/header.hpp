#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/options.hpp"
#include "model/variable.hpp"
#include "text/string_pool.hpp"

namespace hopfit {

/// What messages call data that came from no file.
inline constexpr const char* kDataInMemory = "the data";

/// A column's position in a data file, from 0.
using ColumnId = VariableId;

/// Whether a column of this name is taken for the counts unasked.
bool is_count_name(std::string_view name);

/// The columns of a data file, and the roles that the options give them. Throws InputError.
class Header {
 public:
  /// Columns with empty names, such as a row index, are never variables.
  Header(std::string file, std::vector<std::string> names, const DataOptions& options);

  const std::string& file() const { return file_; }
  const std::vector<std::string>& names() const { return names_; }
  /// The column of this name, or else the only one whose name has the same loose_key().
  std::optional<ColumnId> find(std::string_view name) const;
  /// A model's name for a variable, less any spaces at its ends unless a column has them too.
  std::string_view spelling_of(std::string_view name) const;
  /// The column of a variable that is named at `place`, which starts the message if there is none.
  ColumnId variable(std::string_view name, std::string_view place) const;
  /// The same without the message, for callers whose `place` is costly to write.
  std::optional<ColumnId> find_variable(std::string_view name) const;

  /// The variables when no model names them: what --columns and --drop leave, less counts and weights.
  std::vector<ColumnId> offered() const;
  /// Whether --columns chose the variables.
  bool is_selection() const { return is_selection_; }
  void mark_as_selection() { is_selection_ = true; }
  /// The named columns that are not `chosen`, which ascends, and that the user did not drop or give a role.
  std::vector<ColumnId> left_out(std::span<const ColumnId> chosen) const;

  /// The --count column, or else the one left out that is named count, freq or frequency.
  std::optional<ColumnId> count_column(std::span<const ColumnId> chosen) const;
  std::optional<ColumnId> weights_column() const { return weights_; }
  std::optional<ColumnId> cluster_column() const { return cluster_; }
  std::optional<ColumnId> strata_column() const { return strata_; }
  /// The --by column, which is read as a variable is, but is in no term.
  std::optional<ColumnId> by_column() const { return by_; }
  /// The first few hundred columns that are not `chosen`, which ascends, and hold no counts or weights.
  std::vector<ColumnId> besides(std::span<const ColumnId> chosen) const;
  /// The columns that have no name, and that the user did not drop.
  std::vector<ColumnId> unnamed() const;
  /// What --levels lists for a column, or null.
  const std::vector<std::string>* declared_levels(ColumnId column) const {
    return levels_.empty() ? nullptr : levels_[column].get();
  }
  /// Refuses columns whose names are not unique.
  void require_distinct(std::span<const ColumnId> chosen) const;

 private:
  enum class Role : std::uint8_t {
    kVariable,
    kUnnamed,
    kUnselected,
    kDropped,
    kCount,
    kWeights,
    kCluster,
    kStrata,
    kBy
  };

  void index_names();
  std::optional<ColumnId> find_loosely(std::string_view name) const;
  ColumnId require(std::string_view name, std::string_view place) const;
  std::optional<ColumnId> assign(const std::string& name, std::string_view option, Role role);
  void select(const DataOptions& options);
  void declare(std::string_view statement, const DataOptions& options);
  /// The end of a message about a name that is not there, or is there twice.
  std::string no_header_hint() const;

  std::string file_;
  std::vector<std::string> names_;
  StringPool distinct_;
  std::vector<ColumnId> first_column_;  ///< of each distinct name
  mutable StringPool loose_keys_;       ///< made when a name is first not found, which for most runs is never
  mutable std::vector<std::optional<ColumnId>> only_column_;  ///< of each loose key
  std::vector<bool> is_repeated_;
  std::vector<Role> roles_;
  std::vector<std::shared_ptr<const std::vector<std::string>>> levels_;
  std::optional<ColumnId> count_, weights_, cluster_, strata_, by_;
  bool is_selection_ = false;
};

/// The columns that an option's patterns match. A pattern is the first of these that fits: a name, a list of
/// patterns between commas, a position from 1, a range (A1:A5, 3-10), or a glob (A*). Each must match some.
std::vector<ColumnId> match_columns(const Header& header, std::span<const std::string> patterns,
                                    std::string_view option);

}  // namespace hopfit
