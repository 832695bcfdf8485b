#include "io/terms/structure.hpp"

#include "io/graph/graph_file.hpp"
#include "testing/shared_data.hpp"
#include "testing/text_files.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

using ::testing::HasSubstr;

const Header& letters() {
  static const Header header("data.csv", {"", "a", "b", "c", "d e", "count"}, {});
  return header;
}

// The interactions, such as "a:b b:c", in order and without repeats.
std::string interactions(const Structure& structure, const Header& header = letters()) {
  const auto terms =
      TermSet::generated_by(std::vector<std::uint32_t>(structure.columns.size(), 2), structure.generators);
  std::string text;
  for (TermId t = 0; t < terms.size(); ++t) {
    for (std::size_t i = 0; terms[t].size() > 1 && i < terms[t].size(); ++i) {
      text += (i > 0 ? ":" : " ") + header.names()[structure.columns[terms[t][i]]];
    }
  }
  return std::string(trim(text));
}

Structure graph_from(std::string_view text, std::optional<int> base = {}) {
  return bind_graph(parse_graph(text, "graph", &letters()), letters(), base);
}

TEST(ModelFile, TakesGeneratorsAsPeopleTypeThem) {
  for (const std::string_view text : {"a,b\nb,d e\n", "# terms\r\n\r\n b , a,\r\n\"d e\",b # last\r\na,b",
                                      "a;b\nb\td e", "a*b\nb:d e", "A,B\nb,D\u00A0e"}) {
    const Structure structure = parse_model_file(text, "model.txt", letters());
    EXPECT_EQ(interactions(structure), "a:b b:d e") << text;
    EXPECT_EQ(structure.columns, (std::vector<ColumnId>{1, 2, 4}));
  }
  EXPECT_THAT(testing::refusal([] { parse_model_file("a,b\n\nb,de\n", "model.txt", letters()); }),
              HasSubstr("model.txt, line 3: data.csv has no column 'de'; did you mean 'd e'?"));
}

TEST(Formula, ExpandsAsInR) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"a*b + b*c*`d e`", "a:b b:c b:d e c:d e b:c:d e"},
      {".^2", "a:b a:c a:d e b:c b:d e c:d e"},
      {"count ~ (a + b + c)^2 - b:a - 1", "a:c b:c"},
      {"~ (a+b):c", "a:c b:c"},
      {"(a:b + c)^2", "a:b a:c b:c a:b:c"},
      {"(. - `d e`)^999999999999", "a:b a:c b:c a:b:c"},
      {"a*b*c - a:b:c", "a:b a:c b:c"},
  };
  for (const auto& [formula, terms] : cases)
    EXPECT_EQ(interactions(parse_formula(formula, letters())), terms);
}

TEST(Formula, RefusesWhatItCannotHonour) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"a*b - a", "hierarchical"}, {"c ~ a*b", "no response"}, {"a*(b", "expected )"},
      {"a + d", "no column 'd'"},  {"a b", "backquotes"},      {std::string(9999, '('), "nested"},
  };
  for (const auto& item : cases) {
    EXPECT_THAT(testing::refusal([&] { parse_formula(item.first, letters()); }), HasSubstr(item.second));
  }
}

TEST(GraphFile, EveryFormGivesTheSameEdges) {
  for (const std::string_view text : {
           "a,b\nb,a\na,a\nb,d e\n",
           "Edges\n\nFrom;To;Weight\na;b;0,5\nb;d e;2\na;c;0\n",
           "gene1\tgene2\na\tb\nb\td e\n",
           "# made by hand\na b {'weight': 1, 'x': 2}\nd e b {}\n",
           "a b 0.5\nb \"d e\"\nc\n",
           "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"d e\"\n",
           "id,target,source\n1,a,b\n2,b,d e\n",
           "V1,V2\n1,2\n2,4\n",
           "0 1\n1 3\n",
           "0,1,0,0\n1,0,0,1\n0,0,0,0\n0,1,0,0\n",
           "a,b,d e\n0,1,0\n0,0,1\n0,0,0\n",
           ",a,b,d e\nd e,,TRUE,\nb,TRUE,,TRUE\na,,TRUE,\n",
           ",0,1,2,3\n0,0,1,0,0\n1,1,0,0,1\n2,0,0,0,0\n3,0,1,0,0\n",
           "digraph G { rankdir=LR; node [shape=box]; b -> {a \"d e\"} [label=c] // c -> a\n}",
           "graph { a -- b:n -- x; x [label=\"d e\"]; a [label=\"Age\"] }",
           R"(Creator "x" graph [ node [ id 7 label "d&#32;e" graphics [ id 1 ] ] node [ id 8 label "a" ]
              node [ id 9 label "b" ] edge [ source 7 target 9 ] edge [ source 8 target 9 ] ])",
           R"(<graphml><graph><node id="n0"/><edge source="n0" target="n1"/><edge source="n1" target="n3"/>
              </graph></graphml>)",
           "%%MatrixMarket matrix coordinate real general\n4 4 3\n1 2 0.5\n4 2 1\n3 1 0\n",
           "%%MatrixMarket matrix array real symmetric\n4 4\n0\n1\n0\n0\n0\n0\n1\n0\n0\n0\n",
           "% METIS with edge weights\n4 2 1\n2 9\n1 9 4 7\n\n2 7\n",
       }) {
    EXPECT_EQ(testing::refusal([&] { EXPECT_EQ(interactions(graph_from(text)), "a:b b:d e") << text; }),
              "accepted")
        << text;
  }
  EXPECT_EQ(interactions(graph_from("1 2\n2 3\n", 0)), "b:c c:d e");
  EXPECT_EQ(interactions(graph_from("1 2\n2 3\n", 1)), "a:b b:c");
}

TEST(GraphFile, RefusesWhatIsAmbiguousOrDamaged) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "no vertices"},
      {"1 2\n2 3\n", "ambiguous"},
      {"0 1\n1 4\n", "line 2: there is no vertex 4"},
      {"a,b\nb,cc\n", "line 2: data.csv has no column 'cc'; did you mean 'c'?"},
      {"a,bb\nb,c\n", "line 1"},
      {"a,b\na,b,c\n", "line 2: an edge list has two vertices"},
      {"0 1 2\n1 3\n", "line 2: an edge list has two vertices"},
      {",a,b,c\na,0,1,0\nb,1,0,0\nc,0,0,0\nTotal,1,1,0\n", "neither an adjacency matrix"},
      {"from,to\na,\nb,\n", "no edge follows"},
      {"graph { a -- b", "expected a name"},
      {"<graphml><graph>", "not valid XML"},
      {"%%MatrixMarket matrix coordinate pattern general\n4 4 999999999999\n1 2\n", "promises"},
      {"%%MatrixMarket matrix coordinate pattern general\n4000000000 4000000000 1\n1 2\n",
       "4000000000 vertices"},
  };
  for (const auto& item : cases) {
    EXPECT_THAT(testing::refusal([&] { graph_from(item.first); }), HasSubstr(item.second)) << item.first;
  }
}

TEST(GraphFile, ReadsWhatOtherToolsWrite) {
  HOPFIT_NEEDS_SHARED_DATA();
  const Header header("data.csv", {"age", "blood pressure", "café", "diet", "smoke", "zone"}, {});
  for (const auto& file : std::filesystem::directory_iterator(testing::shared_path("data/graphs"))) {
    if (file.path().filename() == "vertices.txt") continue;
    ModelOptions options;
    options.graph = file.path();
    EXPECT_EQ(interactions(TermsContent::of(read_terms(options)).bind(header), header),
              "age:blood pressure age:diet blood pressure:café café:diet café:smoke diet:smoke")
        << options.graph;
  }
}

}  // namespace
}  // namespace hopfit
