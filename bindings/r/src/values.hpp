#pragma once

#include <cpp11/R.hpp>
#include <cpp11/list.hpp>
#include <cpp11/named_arg.hpp>
#include <cpp11/sexp.hpp>
#include <span>
#include <string>
#include <vector>

#include "hopfit/data.hpp"
#include "hopfit/frame.hpp"
#include "hopfit/report.hpp"
#include "hopfit/terms.hpp"

// Plain values from R, and back. What has the wrong type is refused with an exception.
namespace hopfit::r {

using namespace cpp11::literals;
using cpp11::sexp;

/// The UTF-8 of one element of a character vector.
std::string utf8_of(SEXP element);
std::string text_of(SEXP string);
/// NULL has none.
std::vector<std::string> texts_of(SEXP strings);
std::vector<std::string> names_of(SEXP vector);
/// From a character vector of levels, named by their variables.
Cell cell_of(SEXP levels);
/// From a list of those, or NULL.
std::vector<Cell> cells_of(SEXP cells);
/// From a character vector of groups, named by their variables, or NULL.
VariableGroups groups_of(SEXP groups);
/// A list's element, or NULL.
SEXP field(SEXP list, const char* name);

/// NaN becomes NA, here and in reals().
double real(double value);
sexp reals(std::span<const double> values);
sexp record(std::initializer_list<cpp11::named_arg> fields);
/// A factor whose codes are still to be written.
sexp new_factor(std::size_t rows, SEXP levels);
/// Both give a named list of columns.
sexp columns_of(const Frame& frame);
sexp columns_of(const Data& data);

/// A list of convert(item).
template <class Items, class Convert>
sexp list_of(const Items& items, const Convert& convert) {
  sexp list = cpp11::safe[Rf_allocVector](VECSXP, static_cast<R_xlen_t>(std::size(items)));
  R_xlen_t next = 0;
  for (const auto& item : items) SET_VECTOR_ELT(list, next++, convert(item));
  return list;
}

/// The same, named by each item's member `name`.
template <class Items, class Name, class Convert>
sexp list_of(const Items& items, Name name, const Convert& convert) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.push_back(item.*name);
  sexp list = list_of(items, convert);
  list.names() = names;
  return list;
}

/// Positions as R counts them, from 1.
template <class Position>
sexp from_one(const std::vector<Position>& positions) {
  sexp result = cpp11::safe[Rf_allocVector](INTSXP, std::ssize(positions));
  int* next = INTEGER(result);
  for (const Position position : positions) *next++ = static_cast<int>(position + 1);
  return result;
}

}  // namespace hopfit::r
