#include <map>

#include "io/graph/formats.hpp"
#include "io/graph/tokens.hpp"

namespace hopfit {
namespace {

class GmlParser {
 public:
  GmlParser(std::string_view text, ListedGraph& graph) : tokens_(text, false), graph_(graph) {}

  bool parse() {
    while (tokens_.take("creator") || tokens_.take("version") || tokens_.take("comment")) tokens_.advance();
    if (!tokens_.take("graph") || !tokens_.take("[")) return false;
    while (!tokens_.take("]")) {
      const std::size_t line = tokens_.line();
      const std::string key = take_value();
      Fields fields = take_fields();
      const auto take = [&](const std::string& field) {
        if (!fields.contains(field)) graph_.refuse(line, "this {} has no {}", key, field);
        return std::string(fields.extract(field).mapped());
      };
      if (key == "edge") {
        graph_.edges.push_back({graph_.vertex(take("source"), line), graph_.vertex(take("target"), line)});
        for (const auto& [attribute, value] : fields) graph_.describe_edge(attribute, value);
      } else if (key == "node") {
        const VariableId v = graph_.declare_vertex(take("id"), line);
        for (const auto& [attribute, value] : fields) graph_.describe_vertex(v, attribute, value);
      }
    }
    if (tokens_.kind() != Tokens::kEnd) graph_.refuse(tokens_.line(), "a GML file must hold one graph");
    return true;
  }

 private:
  using Fields = std::map<std::string, std::string>;

  // Takes a value. If it is a list, returns its own fields, and the text of any label that yEd drew.
  Fields take_fields() {
    Fields fields;
    if (!tokens_.take("[")) {
      take_value();
      return fields;
    }
    for (std::size_t depth = 1; depth > 0;) {
      if (tokens_.take("]")) {
        --depth;
        continue;
      }
      const std::string key = take_value();
      if (tokens_.take("[")) {
        ++depth;
      } else if (std::string value = take_value(); depth == 1 || key == "text") {
        fields[key] = std::move(value);
      }
    }
    return fields;
  }

  std::string take_value() {
    if (!tokens_.is_value())
      graph_.refuse(tokens_.line(),
                    "in this GML file, expected a key or value; look for an unclosed quote or bracket");
    return tokens_.take_text();
  }

  Tokens tokens_;
  ListedGraph& graph_;
};

}  // namespace

bool parse_gml(std::string_view text, ListedGraph& graph) { return GmlParser(text, graph).parse(); }

}  // namespace hopfit
