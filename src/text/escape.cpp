#include "text/escape.hpp"

#include "text/numbers.hpp"

namespace hopfit {
namespace {

bool starts_formula(char c) { return c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' || c == '\r'; }

// Any other backslash stands for itself, as in a hand-written "left\right".
bool is_escape(std::string_view cell, std::size_t i) {
  if (cell[i] != '\\' || i + 1 == cell.size()) return false;
  return cell[i + 1] == ':' || cell[i + 1] == '\\' || starts_formula(cell[i + 1]);
}

}  // namespace

bool looks_like_formula(std::string_view cell) {
  return !cell.empty() && starts_formula(cell[0]) && !parse_number(cell);
}

std::string_view unguard(std::string_view cell) {
  return cell.starts_with('\\') && looks_like_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

void append_escaped(std::string& joined, std::string_view name) {
  for (const char c : name) {
    if (c == ':' || c == '\\') joined += '\\';
    joined += c;
  }
}

std::string escaped_term(std::span<const Variable> variables, std::span<const VariableId> term) {
  std::string joined;
  for (const VariableId v : term) append_escaped(joined += joined.empty() ? "" : ":", variables[v].name);
  return joined;
}

std::string unescape(std::string_view cell) {
  std::string name;
  for (std::size_t i = 0; i < cell.size(); ++i) name += cell[is_escape(cell, i) ? ++i : i];
  return name;
}

void split_escaped(std::string_view cell, std::vector<std::string>& names) {
  names.assign(1, {});
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (cell[i] == ':') {
      names.emplace_back();
    } else {
      names.back() += cell[is_escape(cell, i) ? ++i : i];
    }
  }
}

}  // namespace hopfit
