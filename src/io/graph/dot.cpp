#include <fmt/core.h>

#include <algorithm>

#include "io/graph/formats.hpp"
#include "io/graph/tokens.hpp"
#include "model/limits.hpp"

// Boost.Graph's reader would bring in Boost.Regex and ICU, which slow every start of the program.
namespace hopfit {
namespace {

bool take_dot_opening(Tokens& tokens) {
  tokens.take("strict");
  if (!tokens.take("graph") && !tokens.take("digraph")) return false;
  if (tokens.is_value()) tokens.advance();
  return tokens.take("{");
}

class DotParser {
 public:
  DotParser(std::string_view text, ListedGraph& graph) : tokens_(text, true), graph_(graph) {}

  void parse() {
    take_dot_opening(tokens_);
    statements(0);
    if (tokens_.kind() != Tokens::kEnd) refuse("the end of the file, which must hold one graph");
  }

 private:
  using Vertices = std::vector<VariableId>;
  static constexpr int kMaxNesting = 100;

  // Reads up to the closing brace, and returns the vertices on the way.
  Vertices statements(int nesting) {
    if (nesting > kMaxNesting) refuse("fewer nested subgraphs");
    Vertices seen;
    while (!tokens_.take("}")) {
      if (tokens_.take(";") || tokens_.take(",")) continue;
      if (tokens_.take("graph") || tokens_.take("node") || tokens_.take("edge")) {
        attributes();
      } else {
        chain(nesting, seen);
      }
    }
    std::ranges::sort(seen);
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    return seen;
  }

  void chain(int nesting, Vertices& seen) {
    Vertices left = operand(nesting, seen);
    const bool is_node = !tokens_.is("--") && !tokens_.is("->");
    while (tokens_.take("--") || tokens_.take("->")) {
      Vertices right = operand(nesting, seen);
      join(left, right);
      left = std::move(right);
    }
    std::string label = attributes();
    if (is_node && left.size() == 1 && !label.empty()) graph_.labels[left[0]] = std::move(label);
  }

  Vertices operand(int nesting, Vertices& seen) {
    if (tokens_.take("subgraph") && tokens_.is_value()) tokens_.advance();
    Vertices vertices = tokens_.take("{") ? statements(nesting + 1) : nodes();
    seen.insert(seen.end(), vertices.begin(), vertices.end());
    return vertices;
  }

  // One node, or several between commas; none for a setting such as rankdir=LR.
  Vertices nodes() {
    Vertices vertices;
    do {
      const std::size_t line = tokens_.line();
      const std::string key = value();
      if (tokens_.take("=")) {
        value();
        break;
      }
      while (tokens_.take(":")) value();  // a port
      vertices.push_back(graph_.vertex(key, line));
    } while (tokens_.take(","));
    return vertices;
  }

  void join(const Vertices& left, const Vertices& right) {
    if (graph_.edges.size() + left.size() * right.size() > kMaxParameters) refuse("fewer edges");
    for (const VariableId v : left) {
      for (const VariableId w : right) graph_.edges.push_back({v, w});
    }
  }

  // Returns the name attribute, or else the label.
  std::string attributes() {
    std::string name;
    std::string label;
    while (tokens_.take("[")) {
      while (!tokens_.take("]")) {
        const std::string key = value();
        const std::string text = tokens_.take("=") ? value() : "";
        if (key == "name") name = text;
        if (key == "label" && text != "\\N") label = text;
        if (!tokens_.take(",")) tokens_.take(";");
      }
    }
    return name.empty() ? label : name;
  }

  std::string value() {
    if (!tokens_.is_value()) refuse("a name; look for an unclosed quote or bracket");
    return tokens_.take_text();
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    graph_.refuse(tokens_.line(), fmt::format("in this DOT file, expected {}", expected));
  }

  Tokens tokens_;
  ListedGraph& graph_;
};

}  // namespace

bool is_dot(std::string_view text) {
  Tokens tokens(text, true);
  return take_dot_opening(tokens);
}

void parse_dot(std::string_view text, ListedGraph& graph) { DotParser(text, graph).parse(); }

}  // namespace hopfit
