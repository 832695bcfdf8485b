#include <algorithm>
#include <pugixml.hpp>
#include <utility>

#include "io/graph/formats.hpp"

namespace hopfit {
namespace {

struct GraphMlKey {
  const char *id, *name, *fallback;
};

std::vector<GraphMlKey> keys_for(std::string_view kind, const pugi::xml_node& root) {
  std::vector<GraphMlKey> keys;
  for (const pugi::xml_node& key : root.children("key")) {
    const std::string_view scope = key.attribute("for").as_string("all");
    const char* id = key.attribute("id").value();
    if (scope == kind || scope == "all")
      keys.push_back({id, key.attribute("attr.name").as_string(id), key.child_value("default")});
  }
  return keys;
}

// yEd keeps labels within a drawing: as NodeLabel, as Label.Text, or as a Label's attribute Text.
std::string_view drawn_label(const pugi::xml_node& part) {
  if (std::string_view(part.name()).find("Label") == std::string_view::npos) return {};
  return part.attribute("Text").as_string(part.text().get());
}

}  // namespace

void parse_graphml(std::string_view text, ListedGraph& graph) {
  // For offsets that ascend.
  auto line_at = [text, done = std::ptrdiff_t{0}, line = std::size_t{1}](std::ptrdiff_t offset) mutable {
    const std::size_t from = std::exchange(done, std::clamp(offset, done, std::ssize(text)));
    return line += std::count(text.begin() + from, text.begin() + done, '\n');
  };
  pugi::xml_document document;
  const auto parsed = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_embed_pcdata, pugi::encoding_utf8);
  if (!parsed) graph.refuse(line_at(parsed.offset), "this is not valid XML: {}", parsed.description());
  const pugi::xml_node root = document.child("graphml");
  const pugi::xml_node body = root.child("graph");
  if (!body || !body.next_sibling("graph").empty()) graph.refuse(1, "expected GraphML that holds one graph");
  const std::vector<GraphMlKey> node_keys = keys_for("node", root), edge_keys = keys_for("edge", root);
  for (const pugi::xml_node& element : body.children()) {
    const std::string_view kind = element.name();
    const std::size_t line = line_at(element.offset_debug());
    const auto vertex = [&](const char* attribute) {
      return graph.vertex(element.attribute(attribute).value(), line);
    };
    const auto value_of = [&](const GraphMlKey& key) {
      return element.find_child_by_attribute("data", "key", key.id).text().as_string(key.fallback);
    };
    if (kind == "hyperedge" || !element.child("graph").empty())
      graph.refuse(line, "hyperedges and nested graphs cannot be read; list the terms in a file for --model");
    if (kind == "edge") {
      graph.edges.push_back({vertex("source"), vertex("target")});
      for (const GraphMlKey& key : edge_keys) graph.describe_edge(key.name, value_of(key));
    } else if (kind == "node") {
      const VariableId v = graph.declare_vertex(element.attribute("id").value(), line);
      const auto drawn = element.find_node([](const auto& part) { return !drawn_label(part).empty(); });
      graph.describe_vertex(v, "label", drawn_label(drawn));
      for (const GraphMlKey& key : node_keys) graph.describe_vertex(v, key.name, value_of(key));
    }
  }
}

}  // namespace hopfit
