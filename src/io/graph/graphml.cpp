#include <algorithm>
#include <pugixml.hpp>

#include "io/graph/formats.hpp"

namespace hopfit {
namespace {

// An element's attributes by name, with their keys' defaults. yEd keeps a vertex's label in its drawing.
std::map<std::string_view, std::string_view> attributes_of(const pugi::xml_node& element,
                                                           const pugi::xml_node& root) {
  std::map<std::string_view, std::string_view> attributes;
  for (const pugi::xml_node& key : root.children("key")) {
    const std::string_view scope = key.attribute("for").as_string("all");
    if (scope != element.name() && scope != "all") continue;
    const pugi::xml_node data = element.find_child_by_attribute("data", "key", key.attribute("id").value());
    const pugi::xml_node drawn = data.find_node(
        [](const pugi::xml_node& part) { return std::string_view(part.name()).ends_with(":NodeLabel"); });
    const char* name = key.attribute("attr.name").as_string(key.attribute("id").value());
    attributes.emplace(drawn ? "label" : name, (drawn  ? drawn
                                                : data ? data
                                                       : key.child("default"))
                                                   .text()
                                                   .get());
  }
  return attributes;
}

}  // namespace

void parse_graphml(std::string_view text, ListedGraph& graph) {
  // For offsets that ascend.
  auto line_at = [text, done = std::ptrdiff_t{0}, line = std::size_t{1}](std::ptrdiff_t offset) mutable {
    for (; done < std::min(offset, std::ssize(text)); ++done) line += text[done] == '\n' ? 1 : 0;
    return line;
  };
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) graph.refuse(line_at(parsed.offset), "this is not valid XML: {}", parsed.description());
  const pugi::xml_node root = document.child("graphml");
  const pugi::xml_node body = root.child("graph");
  if (!body || !body.next_sibling("graph").empty()) graph.refuse(1, "expected GraphML that holds one graph");
  for (const pugi::xml_node& element : body.children()) {
    const std::string_view kind = element.name();
    const std::size_t line = line_at(element.offset_debug());
    const auto vertex = [&](const char* attribute) {
      return graph.vertex(element.attribute(attribute).value(), line);
    };
    if (kind == "hyperedge" || !element.child("graph").empty())
      graph.refuse(line, "hyperedges and nested graphs cannot be read; list the terms in a file for --model");
    if (kind == "edge") {
      graph.edges.push_back({vertex("source"), vertex("target")});
      for (const auto& [name, value] : attributes_of(element, root)) graph.describe_edge(name, value);
    } else if (kind == "node") {
      const VariableId v = graph.declare_vertex(element.attribute("id").value(), line);
      for (const auto& [name, value] : attributes_of(element, root)) graph.describe_vertex(v, name, value);
    }
  }
}

}  // namespace hopfit
