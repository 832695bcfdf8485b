"""A graph file gives the graph that its author meant, or is refused."""

import itertools
import random

import support

CASES = support.SHARED / "cases" / "graphs"
NAMES = ["smoke", "cough", "diet", "age"]
MEANT = {frozenset(edge) for edge in (("smoke", "cough"), ("smoke", "diet"), ("age", "diet"))}
WEIGHTED = [(0, 1, 1.5), (1, 3, 0), (0, 2, -2), (2, 3, 1)]
EDGES = [edge for edge in WEIGHTED if edge[2]]


def lines(pattern, edges=WEIGHTED):
    return "".join(pattern.format(a=NAMES[a], b=NAMES[b], i=a, j=b, w=w, row=row, on=str(w != 0).upper()) + "\n"
                   for row, (a, b, w) in enumerate(edges, 1))


def vertices(pattern, names=NAMES):
    return "".join(pattern.format(name=name, i=i, half=i // 2, back=3 - i) + "\n" for i, name in enumerate(names))


def graphml(keys, nodes, edges):
    return f"<graphml>{keys}<graph>\n{nodes}{edges}</graph></graphml>"


class GraphTest(support.ProgramTest):
    def setUp(self):
        super().setUp()
        rows = list(itertools.product("01", repeat=4)) * 3
        random.Random(1).shuffle(rows)
        self.data = self.write("d.csv", "age,smoke,cough,diet\n" + "".join(",".join(row) + "\n" for row in rows))

    def edges(self, graph):
        self.summary = self.hopfit("fit", self.data, "--graph", graph, "--out", "m", "--force").stdout
        return {frozenset((row["from"], row["to"])) for row in support.read_csv(self.tmp / "m/edges.csv")}

    def assert_meant(self, *texts, saying=""):
        for text in texts:
            with self.subTest(text):
                self.assertEqual(self.edges(self.write("g", text)), MEANT)
                self.assertIn(saying, self.summary)

    def assert_graph_refused(self, text, naming):
        self.assert_refused("fit", self.data, "--graph", self.write("g", text), "--out", "x", naming=naming)


@support.needs_shared
class ReportedFiles(GraphTest):
    def test_each_gives_the_three_edges(self):
        self.data = CASES / "data.csv"
        files = set(CASES.iterdir()) - {self.data}
        self.assertGreaterEqual(len(files), 8)
        for file in files:
            with self.subTest(file.name):
                self.assertEqual(self.edges(file), MEANT)


class Weights(GraphTest):
    def test_zero_is_no_edge_in_any_table(self):
        self.assert_meant(
            "from,to,rho\n" + lines("{a},{b},{w}"),
            "gene1;gene2;score\n" + lines("{a};{b};{w}").replace(".", ","),
            "n,source,target\n" + lines("{w},{a},{b}"),
            '"Var1" "Var2" "Freq"\n' + lines('"{row}" "{a}" "{b}" {on}'),
            "Source,Target,Type,Id,Weight,year\n" + lines("{a},{b},Undirected,{i},{w},0"),
            lines("{a} {b} {w}"),
            lines("{a} {b} {{'colour': 'red', 'weight': np.float64({w}), 'rank': 0}}"),
            lines("{a} {b} {{'r': {w}}}"), saying="1 edge whose")

    def test_zero_is_no_edge_in_the_other_formats(self):
        self.assert_meant(
            "graph {\n" + lines("{a} -- {b} [color=red, weight={w}]") + "}",
            "graph { subgraph { edge [weight=0]; cough -- age; smoke -- diet [weight=1] }\n"
            "smoke -- cough; diet -- age }",
            "graph [\n" + vertices('node [ id {i} label "{name}" ]')
            + lines("edge [ source {i} target {j} value {w} ]") + "]",
            graphml('<key id="k" for="edge" attr.name="pcor"/>', "",
                    lines('<edge source="{a}" target="{b}"><data key="k">{w}</data></edge>')),
            graphml('<key id="k" for="edge" attr.name="weight"><default>0</default></key>', "",
                    lines('<edge source="{a}" target="{b}"><data key="k">1</data></edge>', EDGES)
                    + '<edge source="age" target="cough"/>'),
            "% METIS\n4 4 1\n3 0 4 1\n3 1 4 2\n1 0 2 1\n1 1 2 2\n", saying="1 edge whose")

    def test_an_index_is_no_weight(self):
        self.assert_meant(",source,target,key\n" + lines("{i},{a},{b},0", EDGES),
                          "id,from,to\n" + lines("{i},{a},{b}", EDGES),
                          "from,to,edge_id\nsmoke,cough,0\nsmoke,diet,1\nage,diet,2\n")

    def test_a_setting_that_is_always_zero_is_no_weight(self):
        self.assert_meant("from,to,directed\n" + lines("{a},{b},FALSE", EDGES),
                          "from,to,lag,r\n" + lines("{a},{b},0,{w}"),
                          "graph { smoke -- cough [penwidth=2, constraint=false]; smoke -- diet; age -- diet }",
                          saying="not taken as a weight")
        self.assertEqual(self.edges(self.write("g", "Var1,Var2,Freq\n" + lines("{a},{b},0"))), set())

    def test_a_missing_weight_is_named(self):
        self.assert_meant("from,to,weight\nsmoke,cough,NA\nsmoke,diet,1\nage,diet,2\n", saying="1 edge with no number")

    def test_two_candidates_must_agree(self):
        self.assert_meant("from,to,r,z\n" + lines("{a},{b},{w},{w}"))
        self.assert_graph_refused("from,to,r,p\n" + lines("{a},{b},{w},{i}"), "rename one to weight")


class Names(GraphTest):
    KEYS = '<key id="k" for="node" attr.name="{}"/><key id="l" for="node" attr.name="label"/>'
    NUMBERED = lines('<edge source="n{i}" target="n{j}"/>', EDGES)

    def test_the_candidate_that_matches_the_columns_is_taken(self):
        nodes = vertices('<node id="n{i}"><data key="k">{name}</data><data key="l">item {half}</data></node>')
        self.assert_meant(graphml(self.KEYS.format("Variable"), nodes, self.NUMBERED), saying="'variable'")
        self.assert_meant(
            "graph {\n" + vertices("{name} [label={back}]") + lines("{a} -- {b}", EDGES) + "}",
            "graph {\n" + vertices('{i} [name="Q{i}", label={name}]') + lines("{i} -- {j}", EDGES) + "}",
            "graph [\n" + vertices('node [ id {i} label "{back}" title "{name}" ]')
            + lines("edge [ source {i} target {j} ]", EDGES) + "]")

    def test_names_that_match_nothing_are_not_replaced_by_positions(self):
        others = ["w", "x", "y", "z"]
        nodes = vertices('<node id="n{i}"><data key="k">{name}</data></node>', others)
        for attribute in ("id", "gene"):
            self.assert_graph_refused(graphml(self.KEYS.format(attribute), nodes, self.NUMBERED), "no column 'w'")
        self.assert_graph_refused("graph {\n" + vertices("{name} [label={i}]", others) + "w -- x }", "no column 'w'")

    def test_flawed_names_are_not_replaced_by_positions(self):
        for flawed, naming in (("2smoke", "no column '2smoke'"), ("", "no column 'n0'"), ("age", "two vertices")):
            nodes = vertices('<node id="n{i}"><data key="k">{name}</data></node>', [flawed, *NAMES[1:]])
            self.assert_graph_refused(graphml(self.KEYS.format("var"), nodes, self.NUMBERED), naming)

    def test_yeds_labels_are_found_wherever_they_are_drawn(self):
        for drawn in ('<y:NodeLabel hasText="false"/><y:NodeLabel>{name}<y:LabelModel/></y:NodeLabel>',
                      "<y:Label><y:Label.Text><![CDATA[{name}]]></y:Label.Text></y:Label>", '<y:Label Text="{name}"/>'):
            nodes = vertices('<node id="n{i}"><data key="k"><x:List>' + drawn + "</x:List></data></node>")
            self.assert_meant(graphml('<key id="k" for="node"/>', nodes, self.NUMBERED))
        self.assert_meant("graph [\n" + vertices('node [ id {i} LabelGraphics [ text "{name}" ] ]')
                          + lines("edge [ source {i} target {j} ]", EDGES) + "]")

    def test_a_base_says_that_distinct_words_are_no_names(self):
        text = "graph {\n" + vertices("{i} [color={name}]", ["red", "tan", "pink", "blue"]) + "1 -- 2 }"
        self.assert_graph_refused(text, "--graph-base")
        self.hopfit("fit", self.data, "--graph", "g", "--graph-base", "0", "--out", "m")
        self.assertIn("smoke,cough", (self.tmp / "m/edges.csv").read_text())

    def test_lgl_is_not_taken_for_comments_and_lone_vertices(self):
        self.assert_graph_refused("# smoke\ncough\ndiet\n# age\ndiet\n", "LGL")
        self.assert_meant("# smoke\n" + lines("{a} {b}", EDGES))

    def test_a_drawing_without_names_binds_by_position(self):
        self.assert_meant("graph {\n" + vertices('{i} [color=red, pos="{i},1"]') + "1 -- 2; 1 -- 3; 0 -- 3 }",
                          saying="in order")

    def test_two_vertices_never_merge(self):
        for text in ("graph {\n" + vertices("{i} [label={half}]") + "0 -- 1; 2 -- 3 }", "graph { smoke -- Smoke }",
                     "smoke,cough\nSMOKE,diet\n", "0 1\n01 3\n",
                     'graph [ node [ id 0 label "age" ] node [ id 0 label "diet" ] ]'):
            with self.subTest(text):
                self.assert_graph_refused(text, "two vertices")

    def test_r_leaves_the_corner_out(self):
        self.assert_meant('"V1" "V2"\n' + lines('"{row}" "{a}" "{b}"', EDGES),
                          '"x"\t"y"\n' + lines('"{row}7"\t"{a}"\t"{b}"', EDGES),
                          '"V1" "V2"\n"1" 2 3\n"2" 2 4\n"3" 1 4\n', '"V1" "V2"\n' + lines('"{a}" "{b}"', EDGES))


if __name__ == "__main__":
    support.main()
