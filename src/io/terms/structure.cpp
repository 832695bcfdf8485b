#include "io/terms/structure.hpp"

#include <functional>
#include <numeric>

#include "io/file/text_input.hpp"
#include "io/graph/graph_file.hpp"
#include "model/graph.hpp"
#include "model/limits.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

void check_model_options(const ModelOptions& options) {
  int given = 0;
  for (const std::string* source : {&options.model, &options.formula, &options.graph, &options.lattice}) {
    given += source->empty() ? 0 : 1;
  }
  if (given != 1) reject("give exactly one of --model, --formula, --graph and --lattice");
  if (std::error_code absent; options.model.find_first_of("*+^~") != std::string::npos &&
                              !std::filesystem::exists(options.model, absent))
    reject("--model {} is no file; give a formula with --formula", quote(options.model));
  if (options.periodic && options.lattice.empty()) reject("--periodic applies only to --lattice");
  if (options.order != ModelOptions().order && options.graph.empty() && options.lattice.empty())
    reject("--order applies only to --graph and --lattice");
}

Structure lattice_structure(const ModelOptions& options, const Header& header) {
  const std::vector<std::size_t> sides = parse_lattice(options.lattice);
  const std::size_t vertices = std::accumulate(sides.begin(), sides.end(), std::size_t{1}, std::multiplies());
  const std::vector<ColumnId> columns = header.offered();
  if (columns.size() != vertices)
    reject(
        "--lattice {} has {} vertices, and {} has {} variables; correct the lattice, or choose "
        "its columns with --columns, --drop or --count",
        options.lattice, vertices, header.file(), columns.size());
  return {columns, lattice_edges(sides, options.periodic), false, {}};
}

}  // namespace

std::size_t parse_order(std::string_view order) {
  if (order == "cliques") return SIZE_MAX;
  const auto size = parse_whole(order);
  if (!size || *size == 0 || *size > kMaxTermSize)
    reject("--order {}: give a number from 1 to {}, or the word cliques", quote(order), kMaxTermSize);
  return *size;
}

Structure structure_of(const Ragged<ColumnId>& generators, const Header& header) {
  std::vector<bool> is_used(header.names().size());
  for (const ColumnId c : generators.items()) is_used[c] = true;
  Structure structure;
  structure.named = true;
  std::vector<VariableId> position(is_used.size());
  for (ColumnId c = 0; c < is_used.size(); ++c) {
    position[c] = static_cast<VariableId>(structure.columns.size());
    if (is_used[c]) structure.columns.push_back(c);
  }
  for (std::size_t g = 0; g < generators.size(); ++g) {
    for (const ColumnId c : generators[g]) structure.generators.add(position[c]);
    structure.generators.end_list();
  }
  return structure;
}

Structure read_structure(const ModelOptions& options, const Header& header) {
  check_model_options(options);
  if (!options.model.empty()) return parse_model_file(read_text(options.model), options.model, header);
  if (!options.formula.empty()) return parse_formula(options.formula, header);
  const std::size_t order = parse_order(options.order);
  Structure structure = options.graph.empty()
                            ? lattice_structure(options, header)
                            : bind_graph(parse_graph(read_text(options.graph), options.graph, &header),
                                         header, options.graph_base);
  if (order != 2) structure.generators = Graph(structure.columns.size(), structure.generators).cliques(order);
  return structure;
}

}  // namespace hopfit
