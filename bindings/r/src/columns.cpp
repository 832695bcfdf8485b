#include "columns.hpp"

#include <algorithm>
#include <cpp11/integers.hpp>
#include <unordered_map>

#include "calls.hpp"
#include "handle.hpp"
#include "running.hpp"
#include "terms.hpp"

namespace hopfit::r {
namespace {

Numbers integers_at(const int* first) {
  return {.first = first, .type = Numbers::Type::kInt32, .stride = sizeof(int), .missing = NA_INTEGER};
}

template <class Value>
const Value* elements_of(SEXP vector) {
  return static_cast<const Value*>(cpp11::safe[DATAPTR_RO](vector));
}

std::vector<std::string> column_names(SEXP matrix) {
  SEXP names = Rf_getAttrib(matrix, R_DimNamesSymbol);
  return names == R_NilValue ? std::vector<std::string>() : texts_of(VECTOR_ELT(names, 1));
}

// Only hopfit_groups() gives the column of the groups, under a name that is no argument's.
bool set_data_option(DataOptions& options, const std::string& name, const std::string& value) {
  if (name != "(by)") return set_option(options, name, value);
  options.by = value;
  return true;
}

}  // namespace

Columns::Columns(SEXP data) {
  for (const auto& [name, value] : cell_of(field(data, "options"))) set_data_option(options_, name, value);
  if (SEXP model = field(data, "model"); model != R_NilValue) keep_labels_of(model_of(model), options_);
  SEXP columns = field(data, "columns");
  if (Rf_isMatrix(columns) == TRUE) {
    rows_ = Rf_nrows(columns);
    for (std::string& name : column_names(columns)) add(std::move(name), columns, rows_ * views_.size());
    return;
  }
  std::vector<std::string> names = names_of(columns);
  for (SEXP column : cpp11::list(columns)) {
    std::string& name = names[views_.size()];
    const std::size_t rows = Rf_xlength(column);
    if (views_.empty()) rows_ = rows;
    if (rows != rows_) {
      throw InputError("column '" + name + "' has " + std::to_string(rows) + " values, but '" +
                       views_.front().name + "' has " + std::to_string(rows_));
    }
    add(std::move(name), column, 0);
  }
}

bool Columns::is_small_table() const {
  constexpr std::size_t kMostRows = 10'000;
  constexpr double kMostCells = 256;
  double cells = 1;
  for (const ColumnView& view : views_) {
    if (view.name == options_.count) continue;
    if (view.labels.empty()) return false;
    cells *= static_cast<double>(view.labels.size());
  }
  return rows_ <= kMostRows && cells <= kMostCells;
}

void Columns::add(std::string name, SEXP vector, std::size_t start) {
  ColumnView& view = views_.emplace_back(ColumnView{.name = std::move(name)});
  switch (TYPEOF(vector)) {
    case REALSXP:
      view.values = {.first = elements_of<double>(vector) + start, .stride = sizeof(double)};
      break;
    case LGLSXP:
      view.kind = ColumnView::Kind::kText;
      view.values = integers_at(elements_of<int>(vector) + start);
      view.labels = {"FALSE", "TRUE"};
      break;
    case INTSXP:
      view.values = integers_at(elements_of<int>(vector) + start);
      if (Rf_isFactor(vector) == FALSE) break;
      view.kind =
          Rf_inherits(vector, "ordered") == TRUE ? ColumnView::Kind::kOrdered : ColumnView::Kind::kFactor;
      view.labels = texts_of(Rf_getAttrib(vector, R_LevelsSymbol));
      view.first_code = 1;
      break;
    case STRSXP:
      encode(elements_of<SEXP>(vector) + start, view);
      break;
    default:
      throw InputError("column '" + view.name + "' is of type " + Rf_type2char(TYPEOF(vector)) +
                       "; make it a factor, or leave it out");
  }
}

// R keeps one copy of each string in each encoding, so the address finds a label quickly.
void Columns::encode(const SEXP* strings, ColumnView& view) {
  std::unordered_map<SEXP, int> by_address = {{NA_STRING, NA_INTEGER}};
  std::unordered_map<std::string, int> by_text;
  std::vector<int>& codes = codes_.emplace_back(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    const auto [known, is_new] = by_address.try_emplace(strings[row]);
    if (is_new) {
      const auto [label, is_new_text] = by_text.try_emplace(utf8_of(strings[row]), by_text.size());
      if (is_new_text) view.labels.push_back(label->first);
      known->second = label->second;
    }
    codes[row] = known->second;
  }
  view.kind = ColumnView::Kind::kText;
  view.values = integers_at(codes.data());
}

sexp call::table_factors(SEXP table) {
  const std::size_t cells = Rf_xlength(table);
  SEXP dimensions = Rf_getAttrib(table, R_DimNamesSymbol);
  std::size_t run = 1;
  sexp factors = list_of(cpp11::list(dimensions), [&](SEXP levels) {
    const std::size_t count = Rf_xlength(levels);
    if (count == 0) throw InputError("a dimension of the table has no levels");
    sexp factor = new_factor(cells, levels);
    int* codes = INTEGER(factor);
    for (std::size_t cell = 0; cell < cells; ++cell) codes[cell] = static_cast<int>(cell / run % count) + 1;
    run *= count;
    return factor;
  });
  factors.names() = Rf_getAttrib(dimensions, R_NamesSymbol);
  return factors;
}

sexp call::needed(SEXP names, SEXP options, SEXP purpose) {
  DataOptions reading;
  std::vector<bool> for_data;
  for (const auto& [name, value] : cell_of(options))
    for_data.push_back(set_data_option(reading, name, value));
  std::vector<std::size_t> positions;
  if (purpose == R_NilValue) {
    positions = columns_needed(texts_of(names), reading);
  } else if (TYPEOF(purpose) == EXTPTRSXP) {
    positions = columns_needed(texts_of(names), reading, model_of(purpose));
  } else {
    positions = columns_needed(texts_of(names), reading, terms_of(purpose));
  }
  return record({"positions"_nm = from_one(positions), "count"_nm = reading.count,
                 "weights"_nm = reading.weights, "for_data"_nm = for_data, "ordinal"_nm = reading.ordinal,
                 "numeric"_nm = reading.numeric});
}

sexp call::factors(SEXP data) {
  const Columns columns(data);
  return columns_of(Runner()([&](Session&) { return columns.read(); }));
}

}  // namespace hopfit::r
