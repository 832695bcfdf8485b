#include <algorithm>
#include <limits>

#include "io/csv/csv_table.hpp"
#include "io/file/text_input.hpp"
#include "io/models/impossible_file.hpp"
#include "io/models/model_folder.hpp"
#include "machine/control.hpp"
#include "model/limits.hpp"
#include "model/scale.hpp"
#include "text/escape.hpp"
#include "text/numbers.hpp"
#include "text/string_pool.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr double kNoError = std::numeric_limits<double>::quiet_NaN();

template <class... Parts>
[[noreturn]] void refuse_row(const CsvTable& table, fmt::format_string<const Parts&...> fault,
                             const Parts&... parts) {
  reject("{}: {}", table.place(), fmt::format(fault, parts...));
}

struct NamedVariables {
  std::vector<Variable> list;
  StringPool names;
  std::vector<std::vector<double>> shares;
};

// For the variable's latest level. A folder without these two columns declares no scale.
void read_score(const CsvTable& table, std::size_t scale_column, std::size_t score_column,
                Variable& variable) {
  const std::string_view word = table.cells()[scale_column];
  const auto* name = word.empty() ? kScaleNames : std::ranges::find(kScaleNames, word);
  const auto scale = static_cast<Scale>(name - kScaleNames);
  if (name == std::end(kScaleNames) || (variable.levels.size() > 1 && scale != variable.scale))
    refuse_row(table, "{} is not a scale, or not that of the variable's other levels", quote(word));
  variable.scale = scale;
  if (scale == Scale::kNominal) return;
  const auto score = parse_decimal(table.cells()[score_column], table.layout().delimiter);
  if (!score) refuse_row(table, "the score is not a finite number; give the level's rank or value");
  variable.scores.push_back(*score);
}

double read_share(const CsvTable& table, std::size_t column) {
  const std::string_view cell = table.cells()[column];
  const auto share = cell.empty() ? 0.0 : parse_decimal(cell, table.layout().delimiter);
  if (!share || *share < 0) refuse_row(table, "the share is negative or not a number; correct it");
  return *share;
}

NamedVariables read_variables(CsvTable table) {
  const std::size_t name_column = table.require_column("variable");
  const std::size_t level_column = table.require_column("level");
  const std::optional<std::size_t> scale_column = table.find_column("scale");
  const std::optional<std::size_t> score_column = table.find_column("score");
  const std::optional<std::size_t> share_column = table.find_column("share");
  NamedVariables variables;
  while (table.next()) {
    std::string name = unescape(table.cells()[name_column]);
    std::string level = unescape(table.cells()[level_column]);
    if (!is_text(name) || !is_text(level)) refuse_encoding(table.file(), table.line());
    if (name.empty()) refuse_row(table, "the variable has no name; name it on every row");
    const auto [v, is_new] = variables.names.add(name);
    if (is_new) variables.list.push_back({std::move(name), {}});
    if (is_new && share_column) variables.shares.emplace_back();
    if (is_new && level.empty()) continue;  // a variable that was never observed
    auto& levels = variables.list[v].levels;
    if (level.empty() || std::ranges::count(levels, level) > 0)
      refuse_row(table, "the level {} is empty or repeated; list each level once", quote(level));
    if (levels.size() == kMaxLevels) refuse_row(table, "the limit is {} levels", kMaxLevels);
    levels.push_back(std::move(level));
    if (scale_column && score_column) read_score(table, *scale_column, *score_column, variables.list[v]);
    if (share_column && is_scored(variables.list[v]))
      variables.shares[v].push_back(read_share(table, *share_column));
  }
  if (variables.list.empty()) reject("{} lists no variables", table.file());
  return variables;
}

// The rows of parameters.csv, each with its variables ascending.
class ParameterRows {
 public:
  ParameterRows(CsvTable& table, const NamedVariables& variables)
      : table_(table),
        variables_(variables),
        term_column_(table.require_column("term")),
        levels_column_(table.require_column("levels")),
        estimate_column_(table.require_column("estimate")),
        error_column_(table.find_column("std_error")),
        status_column_(table.find_column("status")) {
    while (table.next()) {
      if (size() % 4096 == 0) check_cancelled();
      read_row();
    }
  }

  std::size_t size() const { return values_.size(); }
  Generators terms() const {
    Generators distinct;
    for (std::size_t row = 0; row < terms_.size(); ++row) {
      if (row == 0 || !std::ranges::equal(terms_[row], terms_[row - 1])) distinct.push_back(terms_[row]);
    }
    return distinct;
  }

  void fill(Distribution& model) const {
    const std::size_t count = model.terms.parameter_count();
    model.parameters.assign(count, 0);
    if (error_column_) model.std_errors.assign(count, kNoError);
    if (status_column_) model.statuses.assign(count, Status::kOk);
    std::vector<bool> is_set(count);
    TermId term = 0;
    for (std::size_t row = 0; row < terms_.size(); ++row) {
      term = find_near(model.terms, terms_[row], term);
      const std::size_t p = model.terms.parameter_at(term, levels_[row]);
      if (is_set[p])
        reject("{}, line {}: an earlier line gives this parameter; keep one of them", table_.file(),
               values_[row].line);
      is_set[p] = true;
      model.parameters[p] = values_[row].estimate;
      if (error_column_) model.std_errors[p] = values_[row].std_error;
      if (status_column_) model.statuses[p] = values_[row].status;
    }
  }

 private:
  struct Values {
    double estimate;
    double std_error;
    Status status;
    std::size_t line;
  };

  // Written folders list the terms in order, so the search is seldom needed.
  static TermId find_near(const TermSet& terms, std::span<const VariableId> wanted, TermId near) {
    for (TermId t = near; t < terms.size() && t <= near + 1; ++t) {
      if (std::ranges::equal(terms[t], wanted)) return t;
    }
    return terms.find(wanted);
  }

  void read_row() {
    split_escaped(table_.cells()[term_column_], names_);
    split_escaped(table_.cells()[levels_column_], labels_);
    if (names_.size() != labels_.size() || names_.size() > kMaxTermSize)
      refuse_row(table_,
                 "give one level for each of the term's variables (at most {}), joined by "
                 "colons, and write a colon within a name as \\:",
                 kMaxTermSize);
    cell_.clear();
    for (std::size_t i = 0; i < names_.size(); ++i) cell_.push_back(look_up(names_[i], labels_[i]));
    std::ranges::sort(cell_);
    for (std::size_t i = 0; i < cell_.size(); ++i) {
      if (i > 0 && cell_[i].first == cell_[i - 1].first)
        refuse_row(table_, "the term names a variable twice");
      terms_.add(cell_[i].first);
      levels_.add(cell_[i].second);
    }
    terms_.end_list();
    levels_.end_list();
    values_.push_back({number(estimate_column_), std_error(), status(), table_.line()});
  }

  std::pair<VariableId, Level> look_up(const std::string& name, const std::string& label) const {
    auto v = variables_.names.find(name);
    if (!v) v = variables_.names.find(trim(name));
    if (!v) refuse_row(table_, "variables.csv has no variable {}", quote(name));
    const auto& levels = variables_.list[*v].levels;
    auto level = std::ranges::find(levels, label);
    if (level == levels.end()) level = std::ranges::find(levels, trim(label));
    if (level == levels.end())
      refuse_row(table_, "{} has no level {}{}", quote(name), quote(label), suggest(label, levels));
    if (level == levels.begin())
      refuse_row(table_,
                 "{} is the baseline of {}, so it has no parameter; remove the row, or put "
                 "another level first in variables.csv",
                 quote(label), quote(name));
    return {*v, static_cast<Level>(level - levels.begin())};
  }

  double number(std::size_t column) const {
    const std::string_view cell = table_.cells()[column];
    if (const auto value = parse_decimal(cell, table_.layout().delimiter)) return *value;
    refuse_row(table_, "the {} {} is not a finite number", table_.names()[column], quote(cell));
  }

  double std_error() const {
    if (!error_column_) return kNoError;
    const std::string cell = fold_case(table_.cells()[*error_column_]);
    if (cell == "inf") return std::numeric_limits<double>::infinity();
    return cell.empty() || cell == "na" || cell == "nan" ? kNoError : number(*error_column_);
  }

  Status status() const {
    if (!status_column_ || table_.cells()[*status_column_].empty()) return Status::kOk;
    const std::string_view cell = table_.cells()[*status_column_];
    const auto* name = std::ranges::find(kStatusNames, cell);
    if (name == std::end(kStatusNames)) refuse_row(table_, "{} is not a status", quote(cell));
    return static_cast<Status>(name - std::begin(kStatusNames));
  }

  const CsvTable& table_;
  const NamedVariables& variables_;
  std::size_t term_column_, levels_column_, estimate_column_;
  std::optional<std::size_t> error_column_, status_column_;
  Ragged<VariableId> terms_;
  Ragged<Level> levels_;
  std::vector<Values> values_;
  std::vector<std::string> names_, labels_;
  std::vector<std::pair<VariableId, Level>> cell_;
};

}  // namespace

Distribution read_model_tables(TextInput variables_file, TextInput parameters_file, std::size_t* listed) {
  NamedVariables variables = read_variables(CsvTable(std::move(variables_file)));
  CsvTable table(std::move(parameters_file));
  const ParameterRows rows(table, variables);
  Distribution model;
  model.terms = TermSet::generated_by(level_counts(variables.list), rows.terms());
  rows.fill(model);
  if (listed != nullptr) *listed = rows.size();
  model.variables = std::move(variables.list);
  model.shares = std::move(variables.shares);
  return model;
}

Distribution read_model_folder(const std::filesystem::path& folder, std::size_t* listed) {
  if (!std::filesystem::exists(folder / "variables.csv"))
    reject("{} is not a model folder: it has no variables.csv", folder.string());
  Distribution model =
      read_model_tables(TextInput(folder / "variables.csv"), TextInput(folder / "parameters.csv"), listed);
  if (std::filesystem::exists(folder / kImpossibleFile))
    model.impossible = read_impossible_cells(TextInput(folder / kImpossibleFile), model.variables);
  return model;
}

}  // namespace hopfit
