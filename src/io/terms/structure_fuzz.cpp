#include <algorithm>

#include "io/graph/graph_file.hpp"
#include "io/terms/structure.hpp"
#include "testing/fuzz.hpp"

// Model files, formulas and every graph format. The first byte chooses among the three.
namespace hopfit {
namespace {

testing::FuzzSeeds structure_seeds() {
  return {
      "Ma,b # note\r\n\"c\";d e\n",
      "Fcount ~ (a + b + c)^2 - a:b + . * `d e` - 1",
      "G\"\",from,to,weight\n1,a,b,0.5\n2,b,\"d e\",0\n",
      "G# edges\na d e {'w': 1}\nb c 2\n",
      "G0 1\n1 3\n",
      "Ggraph [ node [ id 0 \x9f \"0\" ] ]",
      "G\"V1\" \"V2\"\n\"1\" \"a\" \"b\"\n",
      "Ggraph { edge [weight=0]; 0 [id=a, x=b]; 1 [id=c, x=y]; 0 -- 1 [r=1] }",
      ("G<graphml><key id='w' for='edge'><default>0</default></key><key id='d'/><graph><node id='n0'>"
       "<data key='d'><y:NodeLabel>a</y:NodeLabel></data></node><edge source='n0' "
       "target='b'/></graph></graphml>"),
      "G,a,b,c\na,0,1,0\nb,1,0,TRUE\nc,,1,0\n",
      "G0 1 0 0\n1 0 0 0\n0 0 0 1\n0 0 1 0\n",
      "Gstrict digraph G { node [x=<a<b>>]; a:n -> {b, c} -- x; /* c */ subgraph s { x [label=\"d e\"] } }",
      ("Ggraph [ node [ id 0 label \"&#97;\" g [ x 1 ] ] node [ id 1 label \"b\" ] "
       "edge [ source 0 target 1 ] ]"),
      ("G<graphml><key id='k' attr.name='name'/><graph><node id='n'><data key='k'>a</data></node>"
       "<edge source='n' target='b'/></graph></graphml>"),
      "G%%MatrixMarket matrix coordinate real general\n4 4 2\n1 2 0.5\n4 2 1\n",
      "G%%MatrixMarket matrix array real skew-symmetric\n4 4\n1\n0\n0\n0\n1\n0\n",
      "G4 2 011 1\n5 2 9\n5 1 9 4 7\n5\n5 2 7\n"};
}

Structure parse_fuzzed_structure(char kind, std::string_view text, const Header& header) {
  if (kind == 'M') return parse_model_file(text, "model.txt", header);
  if (kind == 'F') return parse_formula(text, header);
  if (kind == 'H') parse_graph(text, "graph.metis", nullptr);
  return bind_graph(parse_graph(text, "graph", kind == 'G' ? &header : nullptr), header, {});
}

void check_structure(std::string_view input) {
  if (input.empty()) return;
  static const Header header("data.csv", {"", "a", "b", "c", "d e", "count"}, {});
  const Structure structure = parse_fuzzed_structure(input[0], input.substr(1), header);
  testing::ensure(std::ranges::is_sorted(structure.columns) && !structure.columns.empty(), "columns ascend");
  for (const ColumnId c : structure.columns)
    testing::ensure(c >= 1 && c <= 5, "a variable is a named column");
  for (const VariableId v : structure.generators.items()) {
    testing::ensure(v < structure.columns.size(), "a term holds the model's variables");
  }
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(Structure, hopfit::structure_seeds(), hopfit::check_structure)
