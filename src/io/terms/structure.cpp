#include "io/terms/structure.hpp"

#include "io/file/text_input.hpp"
#include "io/graph/graph_file.hpp"
#include "io/models/impossible_file.hpp"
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

}  // namespace

std::size_t parse_order(std::string_view order) {
  if (order == "cliques") return Terms::kCliques;
  const auto size = parse_whole(order);
  if (!size || *size == 0 || *size > kMaxTermSize)
    reject("--order {}: give a number from 1 to {}, or the word cliques", quote(order), kMaxTermSize);
  return *size;
}

Terms read_terms(const ModelOptions& options) {
  check_model_options(options);
  const std::size_t order = parse_order(options.order);
  TermsContent content;
  if (!options.model.empty()) {
    content.bind = [text = read_text(options.model), file = options.model](const Header& header) {
      return parse_model_file(text, file, header);
    };
  } else if (!options.graph.empty()) {
    content.bind = [text = read_text(options.graph), options, order](const Header& header) {
      return with_cliques(bind_graph(parse_graph(text, options.graph, &header), header, options.graph_base),
                          order);
    };
  } else {
    content = TermsContent::of(options.formula.empty()
                                   ? Terms::lattice(parse_lattice(options.lattice), options.periodic, order)
                                   : Terms::formula(options.formula));
  }
  if (!options.structural_zeros.empty()) {
    content.impossible = [text = read_text(options.structural_zeros),
                          file = options.structural_zeros](std::span<const Variable> variables) {
      return read_impossible_cells(TextInput(file, text), variables);
    };
  }
  return std::move(content).into_value();
}

}  // namespace hopfit
