#include "values.hpp"

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cpp11/doubles.hpp>
#include <cstring>

#include "calls.hpp"
#include "hopfit/error.hpp"

namespace hopfit::r {
namespace {

// R would write bytes that these locales cannot read as <e9>. The library takes them if they are UTF-8, and
// otherwise refuses them.
bool is_utf8_or_c_locale() {
  const std::string_view locale = std::setlocale(LC_CTYPE, nullptr);
  return locale == "C" || locale == "POSIX" || locale.ends_with("UTF-8") || locale.ends_with("utf8");
}

sexp vector_of(const Frame::Column::Texts& values) { return cpp11::as_sexp(values); }
sexp vector_of(const Frame::Column::Reals& values) { return reals(values); }
sexp vector_of(const Frame::Column::Flags& values) { return cpp11::as_sexp(values); }
// R's integers end at 2^31.
sexp vector_of(const Frame::Column::Wholes& values) {
  return reals(std::vector<double>(values.begin(), values.end()));
}

}  // namespace

std::string utf8_of(SEXP element) {
  const cetype_t encoding = Rf_getCharCE(element);
  if (encoding == CE_UTF8 || encoding == CE_BYTES || (encoding == CE_NATIVE && is_utf8_or_c_locale()))
    return CHAR(element);
  return cpp11::safe[Rf_translateCharUTF8](element);
}

std::vector<std::string> texts_of(SEXP strings) {
  if (strings == R_NilValue) return {};
  if (TYPEOF(strings) != STRSXP) throw InputError("expected a character vector");
  const SEXP* first = cpp11::safe[STRING_PTR_RO](strings);
  std::vector<std::string> texts(Rf_xlength(strings));
  std::transform(first, first + texts.size(), texts.begin(), utf8_of);
  return texts;
}

std::string text_of(SEXP string) {
  const std::vector<std::string> texts = texts_of(string);
  if (texts.size() != 1) throw InputError("expected one string");
  return texts.front();
}

std::vector<std::string> names_of(SEXP vector) {
  std::vector<std::string> names = texts_of(Rf_getAttrib(vector, R_NamesSymbol));
  names.resize(Rf_xlength(vector));
  return names;
}

Cell cell_of(SEXP levels) {
  const std::vector<std::string> names = names_of(levels);
  Cell cell;
  for (const std::string& level : texts_of(levels)) cell.emplace_back(names[cell.size()], level);
  return cell;
}

std::vector<Cell> cells_of(SEXP cells) {
  std::vector<Cell> found;
  if (cells == R_NilValue) return found;
  for (SEXP levels : cpp11::list(cells)) found.push_back(cell_of(levels));
  return found;
}

VariableGroups groups_of(SEXP groups) {
  if (groups == R_NilValue) return {};
  const Cell pairs = cell_of(groups);
  return {pairs.begin(), pairs.end()};
}

SEXP field(SEXP list, const char* name) {
  if (TYPEOF(list) != VECSXP) throw InputError("expected a list");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

double real(double value) { return std::isnan(value) ? NA_REAL : value; }

sexp reals(std::span<const double> values) {
  sexp result = cpp11::safe[Rf_allocVector](REALSXP, std::ssize(values));
  std::ranges::transform(values, REAL(result), real);
  return result;
}

sexp record(std::initializer_list<cpp11::named_arg> fields) {
  return static_cast<SEXP>(cpp11::writable::list(fields));
}

sexp new_factor(std::size_t rows, SEXP levels) {
  const sexp kept = levels;
  sexp factor = cpp11::safe[Rf_allocVector](INTSXP, static_cast<R_xlen_t>(rows));
  factor.attr(R_LevelsSymbol) = kept;
  factor.attr(R_ClassSymbol) = "factor";
  return factor;
}

sexp columns_of(const Frame& frame) {
  return list_of(frame.columns, &Frame::Column::name, [](const Frame::Column& column) {
    return std::visit([](const auto& values) { return vector_of(values); }, column.values);
  });
}

sexp columns_of(const Data& data) {
  std::size_t next = 0;
  return list_of(data.variables(), &Variable::name, [&](const Variable& variable) {
    sexp factor = new_factor(data.rows(), cpp11::as_sexp(variable.levels.list()));
    data.copy_codes(next++, {INTEGER(factor), data.rows()}, 1, NA_INTEGER);
    return factor;
  });
}

sexp call::utf8(SEXP strings) { return cpp11::as_sexp(texts_of(strings)); }

}  // namespace hopfit::r
