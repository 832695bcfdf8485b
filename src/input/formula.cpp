#include <algorithm>

#include "input/structure.hpp"
#include "model/limits.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

using FormulaTerm = std::vector<ColumnId>;      // ascending
using FormulaTerms = std::vector<FormulaTerm>;  // ascending and distinct

// R's grammar, from the loosest operator to the tightest: ~, then + and -, then *, then :, then ^.
class FormulaParser {
 public:
  FormulaParser(std::string_view formula, const Header& header)
      : formula_(trim(formula)), rest_(formula_), header_(header) {}

  Structure parse() {
    const std::string_view response = take_response();
    const FormulaTerms terms = sum();
    if (!rest_.empty()) refuse("expected +, -, *, : or ^; put a name with spaces or symbols in `backquotes`");
    if (terms.empty()) refuse("the formula has no terms");
    Ragged<ColumnId> generators;
    for (const FormulaTerm& term : terms) generators.push_back(term);
    Structure structure = structure_of(generators, header_);
    structure.named = !has_dot_;
    structure.mentioned = std::move(mentioned_);
    check_response(response, structure);
    return structure;
  }

 private:
  static constexpr int kMaxNesting = 100;
  static constexpr std::string_view kOperators = "+-*:^()~`\"',|/ \t\r\n";

  bool take(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_ = trim(rest_.substr(1));
    return true;
  }

  std::string_view take_word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kOperators));
    rest_.remove_prefix(word.size());
    return word;
  }

  std::optional<std::string_view> take_quoted_name() {
    if (rest_.find_first_of("`\"'") != 0) return std::nullopt;
    const std::size_t end = rest_.find(rest_[0], 1);
    if (end == std::string_view::npos) refuse("this quote is never closed");
    const std::string_view name = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return name;
  }

  std::string_view take_response() {
    const auto quoted = take_quoted_name();
    const std::string_view name = quoted ? *quoted : take_word();
    if (take('~')) return name;
    rest_ = formula_;
    return {};
  }

  // Taking any left side as counts would turn a regression formula into a wrong answer.
  void check_response(std::string_view response, const Structure& structure) const {
    const auto count = header_.count_column(structure.columns);
    if (response.empty() || (count && header_.names()[*count] == response)) return;
    reject(
        "--formula: a log-linear model has no response; if {0} holds the counts, give --count "
        "{0}, and if it is a variable, move it to the right of ~",
        shell_word(response));
  }

  FormulaTerms sum() {
    FormulaTerms terms;
    for (bool adds = !take('-');; adds = !take('-')) {
      if (adds) {
        append(terms, product());
      } else {
        remove(terms, product());
      }
      rest_ = trim(rest_);
      if (!rest_.starts_with('-') && !take('+')) return tidy(std::move(terms));
    }
  }

  FormulaTerms product() {
    FormulaTerms terms = interaction();
    while (take('*')) terms = crossed(terms, interaction());
    return terms;
  }

  FormulaTerms interaction() {
    FormulaTerms terms = power();
    while (take(':')) terms = tidy(unions(terms, power()));
    return terms;
  }

  FormulaTerms power() {
    FormulaTerms base = atom();
    if (!take('^')) return base;
    const auto exponent = parse_whole(take_word());
    if (!exponent || *exponent == 0) refuse("^ needs a positive whole number");
    if (std::ranges::all_of(base, [](const FormulaTerm& term) { return term.size() == 1; }))
      return subsets(base, *exponent);
    FormulaTerms terms = base;
    for (std::size_t i = 1, before = 0; i < *exponent && before != terms.size(); ++i) {
      before = terms.size();
      terms = crossed(terms, base);
    }
    return terms;
  }

  // The usual power, such as .^3, whose size is known beforehand.
  FormulaTerms subsets(const FormulaTerms& variables, std::size_t largest) const {
    for (std::size_t k = 1, choices = 1, total = 0; k <= std::min(largest, variables.size()); ++k) {
      choices = choices * (variables.size() - k + 1) / k;
      check_size(total += choices);
    }
    FormulaTerms terms = variables;
    for (std::size_t i = 0; i < terms.size() && terms[i].size() < largest; ++i) {
      for (auto next = std::ranges::upper_bound(variables, FormulaTerm{terms[i].back()});
           next != variables.end(); ++next) {
        FormulaTerm longer = terms[i];
        longer.push_back(next->front());
        terms.push_back(std::move(longer));
      }
    }
    return tidy(std::move(terms));
  }

  FormulaTerms atom() {
    if (take('(')) return bracketed();
    if (const auto name = take_quoted_name()) return variable(*name);
    const std::string_view word = take_word();
    if (word.empty()) refuse("expected a name");
    if (word == ".") return every_variable();
    const bool is_intercept = (word == "0" || word == "1") && !header_.find(word);
    return is_intercept ? FormulaTerms() : variable(word);
  }

  FormulaTerms bracketed() {
    if (++nesting_ > kMaxNesting) refuse("brackets are nested too deeply");
    FormulaTerms terms = sum();
    if (!take(')')) refuse("expected )");
    --nesting_;
    return terms;
  }

  FormulaTerms variable(std::string_view name) {
    return {{mentioned_.emplace_back(header_.variable(name, "--formula"))}};
  }

  FormulaTerms every_variable() {
    has_dot_ = true;
    FormulaTerms terms;
    for (const ColumnId c : header_.offered()) terms.push_back({c});
    return terms;
  }

  static FormulaTerms tidy(FormulaTerms terms) {
    std::ranges::sort(terms);
    terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
    return terms;
  }

  void append(FormulaTerms& terms, const FormulaTerms& more) const {
    check_size(terms.size() + more.size());
    terms.insert(terms.end(), more.begin(), more.end());
  }

  FormulaTerms unions(const FormulaTerms& left, const FormulaTerms& right) const {
    check_size(left.size() * right.size());
    FormulaTerms terms;
    for (const FormulaTerm& a : left) {
      for (const FormulaTerm& b : right) {
        std::ranges::set_union(a, b, std::back_inserter(terms.emplace_back()));
        if (terms.back().size() > kMaxTermSize)
          refuse(fmt::format("a term has over {} variables", kMaxTermSize));
      }
    }
    return terms;
  }

  FormulaTerms crossed(const FormulaTerms& left, const FormulaTerms& right) const {
    FormulaTerms terms = unions(left, right);
    append(terms, left);
    append(terms, right);
    return tidy(std::move(terms));
  }

  // A term's subsets come back with it, so removing one of them alone would silently do nothing.
  void remove(FormulaTerms& terms, const FormulaTerms& unwanted) const {
    std::erase_if(terms, [&](const FormulaTerm& term) { return std::ranges::binary_search(unwanted, term); });
    check_size(terms.size() * unwanted.size() / 100);
    for (const FormulaTerm& gone : unwanted) {
      if (std::ranges::any_of(terms,
                              [&](const FormulaTerm& term) { return std::ranges::includes(term, gone); })) {
        refuse(
            "a hierarchical model keeps every subset of its terms; remove the larger terms too, or use "
            "--drop");
      }
    }
  }

  void check_size(std::size_t terms) const {
    if (terms <= kMaxFormulaTerms) return;
    refuse(
        fmt::format("the formula expands past the limit of {} terms; use a lower power, or list the "
                    "generators in a file for --model",
                    kMaxFormulaTerms));
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    reject("--formula {}, {}: {}", quote(formula_),
           rest_.empty() ? "at its end" : fmt::format("before {}", quote(rest_)), fault);
  }

  std::string_view formula_;
  std::string_view rest_;
  const Header& header_;
  std::vector<ColumnId> mentioned_;
  int nesting_ = 0;
  bool has_dot_ = false;
};

}  // namespace

Structure parse_formula(std::string_view formula, const Header& header) {
  return FormulaParser(formula, header).parse();
}

}  // namespace hopfit
