#include <algorithm>
#include <pugixml.hpp>
#include <utility>

#include "io/graph/formats.hpp"

namespace hopfit {
namespace {

struct GraphMlKey {
  const char *id, *name, *fallback;
  std::string_view scope;
};

// Calls describe(name, value) for each of an element's attributes. yEd keeps a label within its drawing.
template <class Describe>
void for_each_attribute(const pugi::xml_node& element, std::span<const GraphMlKey> keys,
                        const Describe& describe) {
  const auto is_label = [](auto part) { return std::string_view(part.name()).ends_with(":NodeLabel"); };
  for (const GraphMlKey& key : keys) {
    if (key.scope != element.name() && key.scope != "all") continue;
    const pugi::xml_node data = element.find_child_by_attribute("data", "key", key.id);
    const pugi::xml_node drawn = data.find_node(is_label);
    drawn ? describe("label", drawn.text().get()) : describe(key.name, data.text().as_string(key.fallback));
  }
}

}  // namespace

void parse_graphml(std::string_view text, ListedGraph& graph) {
  // For offsets that ascend.
  auto line_at = [text, done = std::ptrdiff_t{0}, line = std::size_t{1}](std::ptrdiff_t offset) mutable {
    const std::size_t from = std::exchange(done, std::clamp(offset, done, std::ssize(text)));
    return line += std::count(text.begin() + from, text.begin() + done, '\n');
  };
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) graph.refuse(line_at(parsed.offset), "this is not valid XML: {}", parsed.description());
  const pugi::xml_node root = document.child("graphml");
  const pugi::xml_node body = root.child("graph");
  if (!body || !body.next_sibling("graph").empty()) graph.refuse(1, "expected GraphML that holds one graph");
  std::vector<GraphMlKey> keys;
  for (const pugi::xml_node& key : root.children("key")) {
    const char* id = key.attribute("id").value();
    keys.push_back({id, key.attribute("attr.name").as_string(id), key.child_value("default"),
                    key.attribute("for").as_string("all")});
  }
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
      for_each_attribute(element, keys, [&](auto name, auto value) { graph.describe_edge(name, value); });
    } else if (kind == "node") {
      const VariableId v = graph.declare_vertex(element.attribute("id").value(), line);
      for_each_attribute(element, keys,
                         [&](auto name, auto value) { graph.describe_vertex(v, name, value); });
    }
  }
}

}  // namespace hopfit
