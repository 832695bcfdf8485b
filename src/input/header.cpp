#include "input/header.hpp"

#include <algorithm>
#include <array>

#include "input/levels.hpp"
#include "text/escape.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// What pandas and readr call an unnamed index when they have read and saved the file again.
bool is_placeholder(std::string_view name) { return name.empty() || name == "Unnamed: 0" || name == "...1"; }

}  // namespace

bool is_count_name(std::string_view name) {
  if (name.size() < 4 || std::string_view("cCfF").find(name[0]) == std::string_view::npos) return false;
  const std::string folded = fold_case(name);
  return folded == "count" || folded == "freq" || folded == "frequency";
}

Header::Header(std::string file, std::vector<std::string> names, const DataOptions& options)
    : file_(std::move(file)), names_(std::move(names)), distinct_(names_.size()) {
  index_names();
  select(options);
  count_ = assign(options.count, "--count", Role::kCount);
  weights_ = assign(options.weights, "--weights", Role::kWeights);
  if (count_ && count_ == weights_) reject("--count and --weights name one column; give one of them");
  cluster_ = assign(options.cluster, "--cluster", Role::kCluster);
  strata_ = assign(options.strata, "--strata", Role::kStrata);
  by_ = assign(options.by, "--by", Role::kBy);
  if (by_ && (by_ == count_ || by_ == weights_ || by_ == cluster_))
    reject("--by names the column of the counts, weights or clusters; name that of the groups");
  for (const std::string& statement : options.levels) declare(statement, options);
}

// A name or a level may itself hold an equals sign.
void Header::declare(std::string_view statement, const DataOptions& options) {
  std::size_t at = statement.find('=');
  while (at != std::string_view::npos && !find(trim(statement.substr(0, at))))
    at = statement.find('=', at + 1);
  if (at == std::string_view::npos) at = statement.find('=');
  if (at == std::string_view::npos || at == 0)
    reject("--levels {} is not of the form COLUMNS=A,B,C", quote(statement));
  const auto levels =
      std::make_shared<std::vector<std::string>>(parse_levels(statement.substr(at + 1), options));
  levels_.resize(names_.size());
  for (const ColumnId c : match_columns(*this, std::array{std::string(statement.substr(0, at))}, "--levels"))
    levels_[c] = levels;
}

void Header::index_names() {
  is_repeated_.assign(names_.size(), false);
  for (ColumnId c = 0; c < names_.size(); ++c) {
    roles_.push_back(is_placeholder(names_[c]) ? Role::kUnnamed : Role::kVariable);
    const auto [id, is_new] = distinct_.add(names_[c]);
    if (is_new) first_column_.push_back(c);
    if (!is_new) is_repeated_[c] = is_repeated_[first_column_[id]] = true;
  }
}

void Header::select(const DataOptions& options) {
  is_selection_ = !options.columns.empty();
  if (is_selection_) std::ranges::replace(roles_, Role::kVariable, Role::kUnselected);
  for (const ColumnId c : match_columns(*this, options.columns, "--columns")) {
    if (roles_[c] == Role::kUnselected) roles_[c] = Role::kVariable;
  }
  for (const ColumnId c : match_columns(*this, options.drop, "--drop")) roles_[c] = Role::kDropped;
}

std::optional<ColumnId> Header::assign(const std::string& name, std::string_view option, Role role) {
  if (name.empty()) return std::nullopt;
  const ColumnId column = require(trim(name), option);
  require_distinct({&column, 1});
  roles_[column] = role;
  return column;
}

std::optional<ColumnId> Header::find(std::string_view name) const {
  if (name.empty()) return std::nullopt;
  auto id = distinct_.find(name);
  if (!id) id = distinct_.find(unescape(name));  // as a model folder's edges.csv writes it
  return id ? first_column_[*id] : find_loosely(name);
}

std::string_view Header::spelling_of(std::string_view name) const {
  const std::string_view trimmed = trim(name);
  return trimmed.size() < name.size() && distinct_.find(name) ? name : trimmed;
}

std::optional<ColumnId> Header::find_loosely(std::string_view name) const {
  if (only_column_.empty()) {
    for (ColumnId c = 0; c < names_.size(); ++c) {
      const auto [key, is_new] = loose_keys_.add(loose_key(names_[c]));
      if (is_new) only_column_.emplace_back(c);
      if (!is_new) only_column_[key].reset();
    }
  }
  const auto key = loose_keys_.find(loose_key(name));
  return key ? only_column_[*key] : std::nullopt;
}

std::string Header::no_header_hint() const {
  const auto is_number = [](const std::string& name) { return name.empty() || parse_local_number(name); };
  if (file_ == kDataInMemory) return "";
  if (2 * distinct_.size() > names_.size() && !std::ranges::all_of(names_, is_number)) return "";
  return fmt::format(
      "; the first row ({}) looks like data: if the file has no header, give --no-header, which names the "
      "columns V1, V2, ...",
      quote_list(names_));
}

ColumnId Header::require(std::string_view name, std::string_view place) const {
  if (const auto column = find(name)) return *column;
  std::string hint = no_header_hint();
  const std::string near = suggest(name, names_);
  if (hint.empty())
    hint = fmt::format("{} The columns are {}", near.empty() ? "." : near, quote_list(names_));
  reject("{}: {} {} no column {}{}", place, file_, file_ == kDataInMemory ? "have" : "has", quote(name),
         hint);
}

std::optional<ColumnId> Header::find_variable(std::string_view name) const {
  const auto column = find(name);
  return column && roles_[*column] == Role::kVariable ? column : std::nullopt;
}

ColumnId Header::variable(std::string_view name, std::string_view place) const {
  const ColumnId column = require(name, place);
  static constexpr std::string_view kReasons[] = {"",
                                                  "it is a row index",
                                                  "--columns leaves it out",
                                                  "--drop leaves it out",
                                                  "it is the --count column",
                                                  "it is the --weights column",
                                                  "it is the --cluster column",
                                                  "it is the --strata column",
                                                  "it is the --by column"};
  if (roles_[column] == Role::kVariable) return column;
  reject("{}: {} cannot be a variable, because {}; change the model or the option", place, quote(name),
         kReasons[static_cast<std::size_t>(roles_[column])]);
}

std::vector<ColumnId> Header::offered() const {
  std::vector<ColumnId> columns;
  for (ColumnId c = 0; c < names_.size(); ++c) {
    if (roles_[c] == Role::kVariable && (count_ || !is_count_name(names_[c]))) columns.push_back(c);
  }
  return columns;
}

std::vector<ColumnId> Header::unnamed() const {
  std::vector<ColumnId> columns;
  for (ColumnId c = 0; c < names_.size(); ++c) {
    if (roles_[c] == Role::kUnnamed) columns.push_back(c);
  }
  return columns;
}

std::vector<ColumnId> Header::left_out(std::span<const ColumnId> chosen) const {
  std::vector<ColumnId> columns;
  for (ColumnId c = 0; c < names_.size(); ++c) {
    if (!chosen.empty() && chosen[0] == c) {
      chosen = chosen.subspan(1);
    } else if (roles_[c] == Role::kVariable || roles_[c] == Role::kUnselected) {
      columns.push_back(c);
    }
  }
  return columns;
}

std::vector<ColumnId> Header::besides(std::span<const ColumnId> chosen) const {
  constexpr std::size_t kMostColumns = 256;
  std::vector<ColumnId> columns;
  for (ColumnId c = 0; c < names_.size() && columns.size() < kMostColumns; ++c) {
    if (c != count_ && c != weights_ && !std::ranges::binary_search(chosen, c)) columns.push_back(c);
  }
  return columns;
}

std::optional<ColumnId> Header::count_column(std::span<const ColumnId> chosen) const {
  if (count_) return count_;
  std::vector<ColumnId> columns = left_out(chosen);
  std::erase_if(columns, [&](ColumnId c) { return !is_count_name(names_[c]); });
  if (columns.size() > 1)
    reject("{}: both {} and {} could hold the counts; choose one with --count", file_,
           quote(names_[columns[0]]), quote(names_[columns[1]]));
  return columns.empty() ? std::nullopt : std::optional(columns[0]);
}

void Header::require_distinct(std::span<const ColumnId> chosen) const {
  for (const ColumnId c : chosen) {
    if (!is_repeated_[c]) continue;
    const std::string hint = no_header_hint();
    reject("{}: more than one column is named {}{}", file_, quote(names_[c]),
           file_ == kDataInMemory ? "; rename them"
           : hint.empty()         ? "; rename them, or give --no-header if there is no header"
                                  : hint);
  }
}

}  // namespace hopfit
