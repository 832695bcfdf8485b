#include "terms.hpp"

#include <cmath>
#include <cpp11/integers.hpp>
#include <functional>
#include <string_view>

#include "calls.hpp"
#include "hopfit/error.hpp"

namespace hopfit::r {
namespace {

// How tightly a call binds, if it is one of a formula's operators, and otherwise 0.
int binding_of(SEXP expression) {
  if (TYPEOF(expression) != LANGSXP || TYPEOF(CAR(expression)) != SYMSXP) return 0;
  const std::string_view name = CHAR(PRINTNAME(CAR(expression)));
  const int operands = Rf_length(expression) - 1;
  if (name == "+" || name == "-") return operands == 1 || operands == 2 ? 1 : 0;
  if (name == "(") return operands == 1 ? 5 : 0;
  if (operands != 2) return 0;
  if (name == "*") return 2;
  if (name == ":") return 3;
  return name == "^" ? 4 : 0;
}

std::string quoted_name(const std::string& name) {
  if (name == ".") return name;
  for (const char quote : {'`', '"', '\''}) {
    if (name.find(quote) == std::string::npos) return quote + name + quote;
  }
  throw InputError("a name in a formula cannot hold all three kinds of quote: " + name);
}

// R's deparse() is slower, and in some locales it escapes the letters of names.
class FormulaWriter {
 public:
  explicit FormulaWriter(std::vector<std::string> call_names) : call_names_(std::move(call_names)) {}

  void write(SEXP expression, int least_binding) {
    cpp11::safe[R_CheckStack]();
    const int binding = binding_of(expression);
    if (binding == 0) return write_leaf(expression);
    const std::string symbol = CHAR(PRINTNAME(CAR(expression)));
    const bool is_bracketed = symbol == "(" || binding < least_binding;
    if (is_bracketed) text += '(';
    const bool is_binary = Rf_length(expression) == 3;
    if (!is_binary && symbol == "-") text += '-';
    write(CADR(expression), symbol == "(" ? 0 : binding);
    if (is_binary) {
      text += binding == 1 ? " " + symbol + " " : symbol;
      write(CADDR(expression), binding + 1);
    }
    if (is_bracketed) text += ')';
  }

  std::string text;
  std::vector<SEXP> calls;

 private:
  void write_leaf(SEXP leaf) {
    if (TYPEOF(leaf) == SYMSXP) {
      text += quoted_name(utf8_of(PRINTNAME(leaf)));
    } else if (TYPEOF(leaf) == LANGSXP) {
      if (calls.size() < call_names_.size()) text += quoted_name(call_names_[calls.size()]);
      calls.push_back(leaf);
    } else {
      const double number = Rf_isNumeric(leaf) == TRUE && Rf_xlength(leaf) == 1 ? Rf_asReal(leaf) : NAN;
      if (!(number >= 0 && number <= INT_MAX && number == std::floor(number)))
        throw InputError("a formula holds names and whole numbers; put a name with spaces in `backquotes`");
      text += std::to_string(static_cast<int>(number));
    }
  }

  std::vector<std::string> call_names_;
};

Terms possible_terms(SEXP terms) {
  if (SEXP formula = field(terms, "formula"); formula != R_NilValue) return Terms::formula(text_of(formula));
  const auto largest = cpp11::as_cpp<double>(field(terms, "order"));
  const std::size_t order = largest > INT_MAX ? Terms::kCliques : static_cast<std::size_t>(largest);
  if (SEXP lattice = field(terms, "lattice"); lattice != R_NilValue) {
    std::vector<std::size_t> sides;
    for (const int side : cpp11::integers(lattice)) sides.push_back(side);
    return Terms::lattice(sides, cpp11::as_cpp<bool>(field(terms, "periodic")), order);
  }
  std::vector<std::vector<std::string>> lists;
  for (SEXP names : cpp11::list(field(terms, "generators"))) lists.push_back(texts_of(names));
  return Terms::generators(std::move(lists), order);
}

}  // namespace

Terms terms_of(SEXP terms) { return possible_terms(terms).without(cells_of(field(terms, "zeros"))); }

sexp call::formula_text(SEXP expression, SEXP call_names) {
  FormulaWriter writer(texts_of(call_names));
  writer.write(expression, 0);
  return record({"text"_nm = writer.text, "calls"_nm = list_of(writer.calls, std::identity())});
}

}  // namespace hopfit::r
