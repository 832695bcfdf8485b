#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "io/graph/formats.hpp"

namespace hopfit {
namespace {

// The line of each element, for elements taken in the order of the file.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  std::size_t at(std::ptrdiff_t offset) {
    for (; done_ < std::min(offset, std::ssize(text_)); ++done_) line_ += text_[done_] == '\n' ? 1 : 0;
    return line_;
  }

 private:
  std::string_view text_;
  std::ptrdiff_t done_ = 0;
  std::size_t line_ = 1;
};

// The key of the attribute that holds vertices' names, which igraph and Gephi keep apart from their ids.
std::string name_key(const pugi::xml_node& root) {
  for (const std::string_view wanted : {"name", "label"}) {
    for (const pugi::xml_node& key : root.children("key")) {
      const std::string_view scope = key.attribute("for").as_string("all");
      if (key.attribute("attr.name").value() == wanted && (scope == "node" || scope == "all")) {
        return key.attribute("id").value();
      }
    }
  }
  return {};
}

}  // namespace

void parse_graphml(std::string_view text, ListedGraph& graph) {
  LineCounter lines(text);
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed)
    graph.refuse(lines.at(parsed.offset), fmt::format("this is not valid XML: {}", parsed.description()));
  const pugi::xml_node root = document.child("graphml");
  const pugi::xml_node body = root.child("graph");
  if (!body || !body.next_sibling("graph").empty()) graph.refuse(1, "expected GraphML that holds one graph");
  const std::string key = name_key(root);
  for (const pugi::xml_node& element : body.children()) {
    const std::string_view kind = element.name();
    const std::size_t line = lines.at(element.offset_debug());
    const auto vertex = [&](const char* attribute) {
      return graph.vertex(element.attribute(attribute).value(), line);
    };
    if (kind == "hyperedge" || !element.child("graph").empty()) {
      graph.refuse(line, "hyperedges and nested graphs cannot be read; list the terms in a file for --model");
    }
    if (kind == "edge") graph.edges.push_back({vertex("source"), vertex("target")});
    if (kind != "node") continue;
    const VariableId v = vertex("id");
    graph.labels[v] = element.find_child_by_attribute("data", "key", key.c_str()).text().get();
  }
}

}  // namespace hopfit
