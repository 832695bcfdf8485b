#include <algorithm>
#include <cmath>
#include <utility>

#include "io/models/uai.hpp"
#include "model/factors.hpp"
#include "model/limits.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

class UaiTokens {
 public:
  UaiTokens(std::string_view text, std::string_view source) : text_(text), source_(source) {}

  template <class... Parts>
  [[noreturn]] void refuse(fmt::format_string<const Parts&...> fault, const Parts&... parts) const {
    reject("{}, line {}: {}", source_, std::ranges::count(text_.substr(0, at_), '\n') + 1,
           fmt::format(fault, parts...));
  }

  /// Empty at the end. Comments run from # or a lone c to the end of the line.
  std::string_view next() {
    while (true) {
      while (at_ < text_.size() && is_space(text_[at_])) ++at_;
      const std::size_t start = at_;
      while (at_ < text_.size() && !is_space(text_[at_]) && text_[at_] != '#') ++at_;
      const std::string_view token = text_.substr(start, at_ - start);
      if (token != "c" && (!token.empty() || at_ == text_.size())) return token;
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    }
  }

  std::size_t whole(std::string_view what, std::size_t least, std::size_t most) {
    const std::string_view token = next();
    const auto value = parse_whole(token);
    if (value && *value >= least && *value <= most) return *value;
    expected(least == most ? fmt::format("{}, which is {}", what, least)
                           : fmt::format("{}, a whole number from {} to {}", what, least, most),
             token);
  }

  /// The number of things that follow, which cannot be more than the file has room for.
  std::size_t count(std::string_view what) { return whole(what, 0, text_.size()); }

  double potential() {
    const std::string_view token = next();
    const auto value = parse_number(token);
    if (!value || *value < 0)
      expected("a table entry, which is a potential of 0 or more and not a logarithm", token);
    return *value;
  }

  bool at_line_end() const {
    return text_.find_first_not_of(" \t", at_) == text_.find_first_of("\r\n#", at_);
  }

  void finish(std::string_view after) {
    if (const std::string_view token = next(); !token.empty())
      expected(fmt::format("nothing after {}", after), token);
  }

  [[noreturn]] void expected(std::string_view what, std::string_view found) const {
    refuse("expected {}, but found {}", what, found.empty() ? "the end of the file" : quote(found));
  }

 private:
  static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

  std::string_view text_, source_;
  std::size_t at_ = 0;
};

void read_uai_scope(UaiTokens& tokens, Factors& factors) {
  std::vector<VariableId> scope(
      tokens.whole("a scope's size", 0, std::min(kMaxTermSize, factors.levels.size())));
  for (auto v = scope.begin(); v != scope.end(); ++v) {
    *v = static_cast<VariableId>(tokens.whole("a variable", 0, factors.levels.size() - 1));
    if (std::find(scope.begin(), v, *v) != v)
      tokens.refuse("a scope lists variable {} twice; list it once", *v);
  }
  factors.scopes.push_back(scope);
}

// In a BAYES network, each row of a table is the distribution of the scope's last variable.
void read_uai_table(UaiTokens& tokens, std::size_t f, bool is_bayes, Factors& factors) {
  constexpr double kRounding = 1e-3;  // of one entry
  std::size_t cells = 1, row = 1;
  for (const VariableId v : factors.scopes[f]) {
    cells *= row = factors.levels[v];
    if (cells > kMaxParameters)
      tokens.refuse("a table has more than {} cells, which is the limit", kMaxParameters);
  }
  tokens.whole("the table's number of cells", cells, cells);
  for (double sum = 0; cells-- > 0;) {
    const double potential = tokens.potential();
    factors.logs.add(std::log(potential));
    sum += potential;
    if (is_bayes && cells % row == 0 &&
        std::abs(std::exchange(sum, 0) - 1) > kRounding * std::min(1.0 * row, 20.0))
      tokens.refuse(
          "a row of table {} does not sum to 1, as a BAYES file's must; put the child last and let it change "
          "fastest, or write MARKOV for BAYES to take the numbers as they are",
          f + 1);
    if (!is_bayes && cells == 0 && sum == 0)
      tokens.refuse("table {} has only zeros, so it allows no state; correct it", f + 1);
  }
  factors.logs.end_list();
}

std::vector<Variable> numbered_variables(std::span<const std::uint32_t> levels) {
  std::vector<Variable> variables(levels.size());
  for (std::size_t v = 0; v < levels.size(); ++v) {
    variables[v].name = std::to_string(v);
    for (std::uint32_t level = 0; level < levels[v]; ++level)
      variables[v].levels.push_back(std::to_string(level));
  }
  return variables;
}

std::vector<Level> read_uai_sample(UaiTokens& tokens, const TermSet& terms) {
  std::vector<Level> evidence(terms.variable_count(), kMissingLevel);
  for (std::size_t left = tokens.whole("the number of observed variables", 0, evidence.size()); left > 0;
       --left) {
    const auto v = static_cast<VariableId>(tokens.whole("a variable", 0, evidence.size() - 1));
    const auto level =
        static_cast<Level>(tokens.whole(fmt::format("a level of variable {}", v), 0, terms.levels(v) - 1));
    if (evidence[v] != kMissingLevel && evidence[v] != level)
      tokens.refuse("variable {} is given two levels; keep one", v);
    evidence[v] = level;
  }
  return evidence;
}

// The files of 2008 to 2012 begin with a number of samples. One sample leaves an even number of tokens.
bool begins_with_one_sample(UaiTokens tokens) {
  const bool one = tokens.next() == "1";
  std::size_t rest = 0;
  while (!tokens.next().empty()) ++rest;
  return one && rest % 2 == 1;
}

bool reads_as_several_samples(UaiTokens tokens, const TermSet& terms) try {
  std::size_t samples = tokens.count("the number of samples");
  if (samples < 2 || !tokens.at_line_end()) return false;
  while (samples-- > 0) read_uai_sample(tokens, terms);
  return tokens.next().empty();
} catch (const InputError&) {
  return false;
}

}  // namespace

Distribution parse_uai(std::string_view text, std::string_view source) {
  UaiTokens tokens(text, source);
  const std::string_view kind = tokens.next();
  if (kind != "MARKOV" && kind != "BAYES")
    tokens.expected("MARKOV or BAYES, since a MODEL that is not a folder must be a UAI file", kind);
  Factors factors;
  for (std::size_t left = tokens.whole("the number of variables", 1, text.size()); left > 0; --left) {
    factors.levels.push_back(static_cast<std::uint32_t>(tokens.whole("a number of levels", 1, kMaxLevels)));
  }
  for (std::size_t left = tokens.count("the number of factors"); left > 0; --left)
    read_uai_scope(tokens, factors);
  for (std::size_t f = 0; f < factors.scopes.size(); ++f) read_uai_table(tokens, f, kind == "BAYES", factors);
  tokens.finish("the last table");
  return from_factors(numbered_variables(factors.levels), factors);
}

std::vector<Level> parse_uai_evidence(std::string_view text, std::string_view source, const TermSet& terms) {
  UaiTokens tokens(text, source);
  if (reads_as_several_samples(tokens, terms))
    tokens.refuse(
        "this number may count samples, and a query takes one; write its count and pairs on one line");
  if (begins_with_one_sample(tokens)) tokens.next();
  std::vector<Level> evidence = read_uai_sample(tokens, terms);
  tokens.finish("as many pairs of a variable and a level as the count in front of them says");
  return evidence;
}

}  // namespace hopfit
