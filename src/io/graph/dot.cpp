#include <algorithm>

#include "io/graph/formats.hpp"
#include "io/graph/tokens.hpp"
#include "model/limits.hpp"

// Boost.Graph's reader would bring in Boost.Regex and ICU, which slow every start of the program.
namespace hopfit {
namespace {

class DotParser {
 public:
  DotParser(std::string_view text, ListedGraph& graph) : tokens_(text, true), graph_(graph) {}

  bool parse() {
    tokens_.take("strict");
    if (!tokens_.take("graph") && !tokens_.take("digraph")) return false;
    if (tokens_.is_value()) tokens_.advance();
    if (!tokens_.take("{")) return false;
    statements(0);
    if (tokens_.kind() != Tokens::kEnd) refuse("the end of the file, which must hold one graph");
    return true;
  }

 private:
  using Vertices = std::vector<VariableId>;
  using Attributes = std::map<std::string, std::string>;
  static constexpr int kMaxNesting = 100;

  // Reads up to the closing brace, and returns the vertices on the way.
  Vertices statements(int nesting) {
    if (nesting > kMaxNesting) refuse("fewer nested subgraphs");
    Vertices seen;
    const Attributes outer_defaults = edge_defaults_;
    while (!tokens_.take("}")) {
      if (tokens_.take(";") || tokens_.take(",")) continue;
      if (tokens_.take("graph") || tokens_.take("node")) {
        attributes({});
      } else if (tokens_.take("edge")) {
        edge_defaults_ = attributes(edge_defaults_);
      } else {
        chain(nesting, seen);
      }
    }
    edge_defaults_ = outer_defaults;
    std::ranges::sort(seen);
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    return seen;
  }

  void chain(int nesting, Vertices& seen) {
    std::vector<Vertices> ends{operand(nesting, seen)};
    while (tokens_.take("--") || tokens_.take("->")) ends.push_back(operand(nesting, seen));
    const Attributes given = attributes(ends.size() > 1 ? edge_defaults_ : Attributes());
    for (std::size_t i = 1; i < ends.size(); ++i) join(ends[i - 1], ends[i], given);
    if (ends.size() > 1 || ends[0].size() != 1) return;
    for (const auto& [name, text] : given) graph_.describe_vertex(ends[0][0], name, text);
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

  void join(const Vertices& left, const Vertices& right, const Attributes& given) {
    if (graph_.edges.size() + left.size() * right.size() > kMaxParameters) refuse("fewer edges");
    for (const VariableId v : left) {
      for (const VariableId w : right) {
        graph_.edges.push_back({v, w});
        for (const auto& [name, text] : given) graph_.describe_edge(name, text);
      }
    }
  }

  Attributes attributes(Attributes given) {
    while (tokens_.take("[")) {
      while (!tokens_.take("]")) {
        const std::string key = value();
        given[key] = tokens_.take("=") ? value() : "";
        if (!tokens_.take(",")) tokens_.take(";");
      }
    }
    return given;
  }

  std::string value() {
    if (!tokens_.is_value()) refuse("a name; look for an unclosed quote or bracket");
    return tokens_.take_text();
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    graph_.refuse(tokens_.line(), "in this DOT file, expected {}", expected);
  }

  Tokens tokens_;
  ListedGraph& graph_;
  Attributes edge_defaults_;
};

}  // namespace

bool parse_dot(std::string_view text, ListedGraph& graph) { return DotParser(text, graph).parse(); }

}  // namespace hopfit
