#include "hopfit/data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "data/bit_kernels.hpp"
#include "input/coded_column.hpp"
#include "input/data_content.hpp"
#include "input/memory_source.hpp"
#include "input/number_groups.hpp"
#include "input/relevel.hpp"
#include "input/row_design.hpp"
#include "input/scored_columns.hpp"
#include "input/typed_values.hpp"
#include "model/limits.hpp"
#include "model/scale.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

using Kind = ColumnView::Kind;

void check_row_values(std::span<const double> values, std::size_t rows, std::string_view what, bool whole) {
  if (!values.empty() && values.size() != rows)
    reject("the data have {} rows and {} {}s; give one a row, or none", rows, values.size(), what);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double value = values[row];
    if (std::isfinite(value) && value >= 0 && (!whole || value == std::floor(value))) continue;
    reject("the data, row {}: the {} is {}; give a {}number of at least 0{}", row + 1, what,
           std::isnan(value) ? "missing" : fmt::format("{}", value), whole ? "whole " : "",
           whole && value > 0 ? ", or give survey weights with --weights" : "");
  }
}

void require_text(const ColumnView& column) {
  if (column.name.empty()) reject("the data: a column has no name; name it, or leave it out");
  if (!is_text(column.name) || !std::ranges::all_of(column.labels, is_text))
    reject("the data, column {}: its name or a label is not UTF-8 text; convert it", quote(column.name));
}

// A factor's labels stay as they are. Only an empty one, or one that --na lists, is a missing value.
Levels factor_levels(const ColumnView& column, const DataOptions& options) {
  Levels levels;
  std::map<std::string_view, Level> level_of;
  for (const std::string& label : column.labels) {
    const bool is_empty = trim(label).empty();
    const std::string& name = is_empty ? options.empty : label;
    if (name.empty() || (!is_empty && options.na && is_missing_label(tidy_label(label), options))) {
      levels.of_label.push_back(kMissingLevel);
      continue;
    }
    const auto [entry, is_new] = level_of.try_emplace(name, static_cast<Level>(levels.names.size()));
    if (!is_new && name != options.empty)
      reject("the data, column {}: two levels are called {}; rename or join them", quote(column.name),
             quote(name));
    if (is_new) levels.names.push_back(name);
    levels.of_label.push_back(entry->second);
  }
  return levels;
}

// Packs the columns of a data frame one by one.
class FramePacker {
 public:
  FramePacker(std::size_t rows, const DataOptions& options, DataContent& content)
      : options_(options), content_(content), coded_(rows), bits_(plane_words(rows)), columns_(rows) {}

  void add(VariableId place, const ColumnView& column, const Numbers& values, bool is_numeric) {
    require_text(column);
    if (add_as_plane(place, column, values)) return;
    const bool is_declared = column.kind >= Kind::kFactor;
    std::shared_ptr<const Levels> levels = coded_.read(column, values) ? levels_of(column) : nullptr;
    if (is_numeric && column.kind == Kind::kNumbers && (!levels || levels->names.size() > kMaxLevels))
      levels = group_numbers(column, values);
    const bool is_usable = levels && levels->names.size() <= kMaxLevels;
    std::vector<Variable>& variables = content_.loaded.data.variables;
    variables.push_back({column.name, is_usable ? levels->names : std::vector<std::string>()});
    if (column.kind == Kind::kOrdered) {
      declare_order(variables.back());
      content_.ordered_factors.push_back(column.name);
    }
    content_.origins.push_back({place, is_declared ? nullptr : levels, !is_usable});
    if (!is_usable) return void(columns_.add(1, false));
    recode(*levels);
    columns_.add(std::max<std::uint32_t>(levels->names.size(), 1), coded_.codes);
  }

  Columns take() { return std::move(columns_); }

 private:
  // A column of two codes is its own plane, if the options leave those as its levels.
  bool add_as_plane(VariableId place, const ColumnView& column, const Numbers& values) {
    const bool is_factor = column.kind == Kind::kFactor && column.labels.size() == 2;
    if (!is_factor && column.kind != Kind::kNumbers) return false;
    if (!pack_two_codes(values, is_factor ? column.first_code : 0, columns_.rows(), bits_.data()))
      return false;
    const double ones = sum_common_rows(std::array<const Word*, 1>{bits_.data()}, bits_.size(), nullptr);
    if (ones == 0 || ones == static_cast<double>(columns_.rows())) return false;
    const std::shared_ptr<const Levels> levels =
        is_factor ? std::make_shared<Levels>(factor_levels(column, options_))
                  : undeclared_levels(column, digits_);
    if (!std::ranges::equal(levels->of_label, std::array<Level, 2>{0, 1})) return false;
    content_.loaded.data.variables.push_back({column.name, levels->names});
    content_.origins.push_back({place, is_factor ? nullptr : levels, false});
    const Column shape{.levels = 2};
    std::ranges::copy(bits_, columns_.add_unfilled({&shape, 1}).begin());
    return true;
  }

  std::shared_ptr<const Levels> group_numbers(const ColumnView& column, const Numbers& values) {
    std::vector<double> numbers = read_doubles(values, coded_.codes.size());
    const double if_empty = parse_local_number(options_.empty).value_or(NAN);
    for (double& number : numbers) {
      if (std::isinf(number)) refuse_word(column.name, "inf");
      if (std::isnan(number)) number = if_empty;
    }
    for (const std::string& code : options_.na.value_or(std::vector<std::string>()))
      std::ranges::replace(numbers, parse_local_number(code).value_or(NAN), NAN);
    const NumberGroups groups(numbers);
    std::ranges::transform(numbers, coded_.codes.begin(),
                           [&](double number) { return groups.level_of(number); });
    return std::make_shared<Levels>(groups.levels());
  }

  // With --empty, a missing value is one more label.
  bool fills_missing() const {
    return !options_.empty.empty() && std::ranges::count(coded_.codes, kMissingLevel) > 0;
  }

  std::shared_ptr<const Levels> levels_of(const ColumnView& column) {
    if (column.kind >= Kind::kFactor && !fills_missing())
      return std::make_shared<Levels>(factor_levels(column, options_));
    std::vector<std::string>& labels = coded_.labels;
    if (column.kind != Kind::kNumbers) labels = column.labels;
    if (column.kind == Kind::kText) blank_unseen_labels();
    const bool fills = fills_missing();
    if (fills) {
      std::ranges::replace(coded_.codes, kMissingLevel, static_cast<Level>(labels.size()));
      labels.emplace_back(" ");
    }
    if (column.kind >= Kind::kFactor)
      return std::make_shared<Levels>(factor_levels({column.name, column.kind, {}, labels}, options_));
    return undeclared_levels(column, labels);
  }

  std::shared_ptr<const Levels> undeclared_levels(const ColumnView& column,
                                                  const std::vector<std::string>& labels) {
    if (const auto exact = exact_labels_of(column.name, options_); !exact.empty())
      return std::make_shared<Levels>(inferred_levels(labels, exact));
    std::shared_ptr<const Levels>& known = known_[labels];
    if (!known) known = std::make_shared<Levels>(inferred_levels(labels));
    return known;
  }

  // An empty label then means that no row has it, and a space that the cell is empty.
  void blank_unseen_labels() {
    std::vector<char> is_seen(coded_.labels.size() + 1);
    for (const Level code : coded_.codes) is_seen[std::min<std::size_t>(code, coded_.labels.size())] = 1;
    for (std::size_t code = 0; code < coded_.labels.size(); ++code) {
      if (is_seen[code] == 0 || coded_.labels[code].empty())
        coded_.labels[code] = is_seen[code] == 0 ? "" : " ";
    }
  }

  Levels inferred_levels(const std::vector<std::string>& labels,
                         std::span<const std::string> exact = {}) const {
    std::vector<std::string> seen = labels;
    std::erase(seen, "");
    Levels levels = make_levels(seen, options_, exact);
    std::vector<Level> of_label(labels.size());
    for (std::size_t code = 0, next = 0; code < labels.size(); ++code)
      of_label[code] = labels[code].empty() ? kUnseen : levels.of_label[next++];
    levels.of_label = std::move(of_label);
    return levels;
  }

  // Most columns' codes are their levels already, or are a constant away.
  void recode(const Levels& levels) {
    const std::vector<Level>& table = levels.of_label;
    const auto first = std::ranges::find_if(table, [](Level level) { return level != kUnseen; });
    const auto shift = static_cast<Level>(first - table.begin());
    bool is_shift = true;
    for (std::size_t code = shift; code < table.size(); ++code)
      is_shift &= table[code] == kUnseen || table[code] == code - shift;
    if (is_shift && shift == 0) return;
    if (is_shift) {
      for (Level& code : coded_.codes) code = code == kMissingLevel ? code : code - shift;
    } else {
      for (Level& code : coded_.codes) code = code == kMissingLevel ? code : table[code];
    }
  }

  static constexpr Level kUnseen = kMissingLevel - 1;

  const DataOptions& options_;
  DataContent& content_;
  CodedColumn coded_;
  std::vector<Word> bits_;
  const std::vector<std::string> digits_{"0", "1"};
  Columns columns_;
  std::map<std::vector<std::string>, std::shared_ptr<const Levels>> known_;
};

std::vector<double> row_values(std::size_t rows, std::span<const ColumnView> columns,
                               std::optional<ColumnId> column, std::string_view what) {
  if (!column) return {};
  if (columns[*column].kind != Kind::kNumbers)
    reject("the data, column {}: the {}s must be numbers", quote(columns[*column].name), what);
  std::vector<double> values = read_doubles(columns[*column].values, rows);
  check_row_values(values, rows, what, what == "count");
  return values;
}

// Applies the options on levels.
void order_levels(DataContent& content, const DataOptions& options) {
  if (options.levels.empty() && options.baselines.empty() && options.ordinal.empty() &&
      options.numeric.empty())
    return;
  Dataset& data = content.loaded.data;
  const MemorySource source(content, options);
  std::vector<ColumnId> columns;
  for (VariableId v = 0; v < content.origins.size(); ++v) {
    columns.push_back(content.origins[v].column);
    if (source.header().declared_levels(columns[v]) == nullptr) continue;
    if (content.origins[v].has_too_many_levels) refuse_level_count("the data", data.variables[v].name);
    content.origins[v].levels = nullptr;
  }
  declare_levels(data, columns, source, options);
  declare_scores(data, columns, source.header(), options, true);
  choose_baselines(data, options);
}

DataContent pack_frame(std::size_t rows, std::span<const ColumnView> columns, DataOptions options) {
  if (columns.empty()) reject("a table of data needs columns, each with a name");
  DataContent content;
  std::ranges::transform(columns, std::back_inserter(content.names), &ColumnView::name);
  content.is_selection = !std::exchange(options.columns, {}).empty();
  options.drop.clear();
  options.no_header = false;
  content.options = options;
  content.options.levels.clear();
  const Header header(kDataInMemory, content.names, content.options);
  const std::optional<ColumnId> count = options.count.empty() ? std::nullopt : header.count_column({});
  Dataset& data = content.loaded.data;
  data.rows = rows;
  data.weights = {row_values(rows, columns, count, "count"),
                  row_values(rows, columns, header.weights_column(), "weight")};
  const std::optional<ColumnId> cluster = header.cluster_column();
  const std::optional<ColumnId> strata = header.strata_column();
  if (cluster) data.weights.clusters = label_numbers(columns[*cluster], rows, options);
  if (strata) data.weights.strata = label_numbers(columns[*strata], rows, options);
  const std::vector<ColumnId> numeric = match_columns(header, options.numeric, "--numeric");
  data.variables.reserve(columns.size());
  FramePacker packer(rows, options, content);
  ColumnGatherer gatherer(rows, columns);
  for (ColumnId c = 0; c < columns.size(); ++c) {
    const bool has_role = c == count || c == header.weights_column() || c == cluster || c == strata;
    if (!has_role || c == header.by_column())
      packer.add(c, columns[c], gatherer.contiguous(c), std::ranges::count(numeric, c) > 0);
  }
  data.source = std::make_shared<ColumnsInMemory>(packer.take());
  order_levels(content, options);
  return content;
}

DataContent pack_table(const Table& table) {
  const std::size_t rows = table.columns.empty() ? 0 : table.columns[0].values.size();
  std::vector<ColumnView> views;
  for (const auto& [name, levels, values] : table.columns) {
    if (values.size() != rows)
      reject("the table's column {} needs {} values, as the first has", quote(name), rows);
    views.push_back(
        {name, Kind::kFactor, {values.data(), Numbers::Type::kInt32, sizeof(int), Table::kMissing}, levels});
  }
  DataContent content = pack_frame(rows, views, {});
  check_row_values(table.counts, rows, "count", true);
  check_row_values(table.weights, rows, "weight", false);
  content.loaded.data.weights = {table.counts, table.weights};
  content.is_trusted = true;
  return content;
}

}  // namespace

Data DataContent::trusted(LoadedData loaded) {
  DataContent content;
  content.names = names_of(loaded.data.variables);
  for (VariableId v = 0; v < content.names.size(); ++v) content.origins.push_back({v});
  content.loaded = std::move(loaded);
  content.options.dependence = Dependence::kNone;  // whatever was decided stands
  content.is_trusted = true;
  return std::move(content).into_value();
}

Data::Data(const Table& table) : Data(pack_table(table).into_value()) {}
Data::Data(std::size_t rows, std::span<const ColumnView> columns, const DataOptions& options)
    : Data(pack_frame(rows, columns, options).into_value()) {}

std::size_t Data::rows() const { return content_->loaded.data.rows; }
const std::vector<Variable>& Data::variables() const { return content_->loaded.data.variables; }
const std::vector<double>& Data::counts() const { return content_->loaded.data.weights.counts; }
const std::vector<double>& Data::weights() const { return content_->loaded.data.weights.survey; }

void Data::copy_codes(std::size_t variable, std::span<std::int32_t> codes, int first_code,
                      int missing) const {
  constexpr std::size_t kWords = 64;
  if (variable >= variables().size() || codes.size() != rows())
    reject("copy_codes needs one of the {} variables, and room for {} rows", variables().size(), rows());
  const auto v = static_cast<VariableId>(variable);
  const Columns columns = content_->loaded.data.source->load({&v, 1});
  const Column& column = columns[0];
  const std::uint32_t missing_bit = 1U << column.planes();
  std::vector<const Word*> planes(column.planes() + (column.has_missing ? 1 : 0));
  std::array<std::uint16_t, 64 * kWords> keys{};
  for (std::size_t word = 0; 64 * word < codes.size(); word += kWords) {
    for (std::uint32_t b = 0; b < planes.size(); ++b) planes[b] = column.plane(b) + word;
    if (!planes.empty()) planes_to_keys(planes, std::min(kWords, column.plane_size - word), keys.data());
    const std::span<std::int32_t> part =
        codes.subspan(64 * word, std::min(keys.size(), codes.size() - 64 * word));
    for (std::size_t row = 0; row < part.size(); ++row)
      part[row] = keys[row] >= missing_bit ? missing : keys[row] + first_code;
  }
}

}  // namespace hopfit
