#include <pugixml.hpp>
#include <sstream>

#include "io/csv/csv_writer.hpp"
#include "io/file/output_file.hpp"
#include "io/models/exports.hpp"
#include "model/edges.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// A label that Graphviz shows as it is: it would otherwise expand backslashes and entities.
std::string dot_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
    if (c == '&') result += "amp;";
  }
  return result + '"';
}

void add_graphml_key(pugi::xml_node root, const char* name, const char* domain, const char* type) {
  pugi::xml_node key = root.append_child("key");
  key.append_attribute("id") = name;
  key.append_attribute("for") = domain;
  key.append_attribute("attr.name") = name;
  key.append_attribute("attr.type") = type;
}

pugi::xml_text add_graphml_data(pugi::xml_node parent, const char* key) {
  pugi::xml_node data = parent.append_child("data");
  data.append_attribute("key") = key;
  return data.text();
}

}  // namespace

void write_graphml(const Distribution& model, const std::filesystem::path& path) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("graphml");
  root.append_attribute("xmlns") = "http://graphml.graphdrawing.org/xmlns";
  add_graphml_key(root, "name", "node", "string");
  add_graphml_key(root, "strength", "edge", "double");
  add_graphml_key(root, "weight", "edge", "double");
  add_graphml_key(root, "signed", "edge", "boolean");
  pugi::xml_node graph = root.append_child("graph");
  graph.append_attribute("edgedefault") = "undirected";
  for (const Variable& variable : model.variables) {
    pugi::xml_node node = graph.append_child("node");
    node.append_attribute("id") = variable.name.c_str();
    add_graphml_data(node, "name") = variable.name.c_str();
  }
  for (const EdgeStrength& edge : edge_strengths(model)) {
    pugi::xml_node node = graph.append_child("edge");
    node.append_attribute("source") = model.variables[edge.from].name.c_str();
    node.append_attribute("target") = model.variables[edge.to].name.c_str();
    add_graphml_data(node, "strength") = edge.strength;
    add_graphml_data(node, "weight") = edge.weight();
    add_graphml_data(node, "signed") = edge.sign.has_value();
  }
  std::ostringstream text;
  document.save(text, " ");
  write_file(path, text.view());
}

// Graphviz wants its `weight` whole and not negative, so the edges have none.
void write_dot(const Distribution& model, const std::filesystem::path& path) {
  std::string text = "graph model {\n";
  for (const Variable& variable : model.variables) text += fmt::format("  {};\n", dot_string(variable.name));
  for (const EdgeStrength& edge : edge_strengths(model)) {
    text += fmt::format(
        "  {} -- {} [strength=\"{}\", penwidth={:.2f}", dot_string(model.variables[edge.from].name),
        dot_string(model.variables[edge.to].name), edge.strength, 0.5 + std::min(3 * edge.size, 8.0));
    text += edge.sign ? fmt::format(", sign={}, color={}];\n", *edge.sign, *edge.sign < 0 ? "red" : "blue")
                      : ", color=grey];\n";
  }
  write_file(path, text + "}\n");
}

void note_unsigned_edges(const Distribution& model, std::vector<std::string>& notes) {
  NameList unsigned_edges;
  for (const EdgeStrength& edge : edge_strengths(model)) {
    if (!edge.sign) unsigned_edges.add(model.variables[edge.from].name + ":" + model.variables[edge.to].name);
  }
  if (unsigned_edges.count() == 0) return;
  notes.push_back(fmt::format(
      "The weight of an edge that has no sign is its strength, which looks positive: {}. Leave "
      "these "
      "out of signed sums such as expected influence, or give their variables an order with --levels and fit "
      "again.",
      unsigned_edges.text()));
}

void write_weight_matrix(const Distribution& model, const std::filesystem::path& path) {
  constexpr std::size_t kLargestMatrix = 20'000;
  const std::size_t size = model.variables.size();
  if (size > kLargestMatrix)
    reject("a weight matrix is limited to {} variables, and the model has {}; use its edges.csv",
           kLargestMatrix, size);
  const std::vector<EdgeStrength> edges = edge_strengths(model);
  const auto around = Ragged<std::pair<VariableId, double>>::grouped(size, [&](const auto& add) {
    for (const EdgeStrength& edge : edges) {
      add(edge.from, {edge.to, edge.weight()});
      add(edge.to, {edge.from, edge.weight()});
    }
  });
  CsvText header;
  header.text("");
  for (const Variable& variable : model.variables) header.text(variable.name);
  header.end_row();
  const auto format = [&](CsvText& csv, std::size_t v, std::size_t) {
    std::vector<double> row(size);
    for (const auto& [w, weight] : around[v]) row[w] = weight;
    csv.text(model.variables[v].name);
    for (const double weight : row) csv.number(weight);
    csv.end_row();
  };
  write_csv(path, header.view(), size, format, 1);
}

}  // namespace hopfit
