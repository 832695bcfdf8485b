#include "io/table/csv_data.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <random>

#include "testing/temp_folder.hpp"
#include "testing/text_files.hpp"
#include "testing/vector_widths.hpp"

namespace hopfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::labels_of;
using testing::read_csv_text;
using LabelTable = std::vector<std::vector<std::string>>;

std::string csv_refusal(std::string_view text, const DataOptions& options = {},
                        const std::vector<std::string>& names = {}) {
  return testing::refusal([&] { read_csv_text(text, options, names); });
}

std::vector<std::string> levels_of(std::string_view cells, const DataOptions& options = {}) {
  return read_csv_text(fmt::format("a\n{}", cells), options).data.variables[0].levels;
}

TEST(CsvData, EveryDialectGivesTheSameData) {
  const LoadedData clean = read_csv_text("a,b\n0,x\n1,y\n1,x\n");
  EXPECT_EQ(labels_of(clean.data), (LabelTable{{"0", "x"}, {"1", "y"}, {"1", "x"}}));
  for (const std::string_view text : {
           "a,b\n0,x\n1,y\n1,x",
           "a;b\r\n0;x\r\n1;y\r\n1,0;x\r\n;\r\n",
           "a\tb\r0\tx\r1\ty\r1\tx\r",
           "a|b\n0|x\n1|y\n1|x\n",
           "\"a\" \"b\"\n\"1\" 0 \"x\"\n\"2\" 1 \"y\"\n\"3\" 1 \"x\"\n",
           "\uFEFF\"a\",\"b\"\n\"0\",\"x\"\n\n\"1\",\"y\"\n,\n\"1\",\"x\"\n",
           " a , b \n 0 , x\u00A0\n+1, \"y\" \n1.0,\" x\"\n",
           "Survey\n\n# from the field, 2024, spring\na,b\n0,x\n1,y\n1,x\n",
           "Survey 2024,,\n,,\n,a,b\n0,0,x\n1,1,y\n2,1,x\n",
           "sep=;\na;b\n0;x\n1;y\n1;x\n",
           "a,b,\n0,x,\n1,y,\n1,x,\n",
           "a,b\n0,x,\n1,y,\n1,x,\n",
           "a,b,\n0,x\n1,y\n1,x\n",
           "Unnamed: 0,a,b\n0,0,x\n1,1,y\n2,1,x\n",
       }) {
    EXPECT_EQ(read_csv_text(text).fingerprint, clean.fingerprint) << text;
  }
  EXPECT_NE(read_csv_text("a,b\n0,x\n1,y\n0,x\n").fingerprint, clean.fingerprint);
}

TEST(CsvData, OrdersAndJoinsLevels) {
  EXPECT_THAT(levels_of("10\n9\n-1\n9.0\n+10\n"), ElementsAre("-1", "9", "10"));
  EXPECT_THAT(levels_of("10\n9\nx\nB\n"), ElementsAre("10", "9", "B", "x"));
  EXPECT_THAT(levels_of("e\u0301\nf\n"), ElementsAre("f", "e\u0301"));  // as if composed
  EXPECT_THAT(levels_of("01\n02\n0.50\n038.0\n"), ElementsAre("0.50", "01", "02", "038.0"));
  EXPECT_THAT(levels_of("1.000000000000000000e+00\n-0.0\n"), ElementsAre("0", "1"));
  EXPECT_EQ(levels_of("12345678901234567890\n12345678901234567891\n").size(), 2);
  EXPECT_THAT(levels_of("TRUE\nTrue\nFALSE\n"), ElementsAre("FALSE", "True"));
  EXPECT_THAT(levels_of("x\nNA\nnan\nN/A\n?\n#N/A\n"), ElementsAre("x"));
  EXPECT_THAT(levels_of("NA\n?\n"), ElementsAre());
  DataOptions options;
  options.na = {"-9"};
  EXPECT_THAT(levels_of("NA\n-9.0\nZA\n", options), ElementsAre("NA", "ZA"));
}

TEST(CsvData, NeverSplitsLetterCaseSilently) {
  EXPECT_THAT(csv_refusal("a\nAa\naa\n"), HasSubstr("'Aa' and 'aa'"));
  EXPECT_THAT(csv_refusal("a\nÉté\nété\n"), HasSubstr("letter case"));
  EXPECT_THAT(csv_refusal("a\nLow\nLow.\n"), HasSubstr("--case fold"));
  EXPECT_THAT(csv_refusal("a\n0\n1\n\uFF11\n"), HasSubstr("--case fold"));
  EXPECT_THAT(levels_of("the\u0301\nth\u00E9\n"), ElementsAre("thé"));
  DataOptions options;
  options.letter_case = LetterCase::kFold;
  EXPECT_THAT(levels_of("Да\nда\nнет\n", options), ElementsAre("да", "нет"));
  options.letter_case = LetterCase::kKeep;
  EXPECT_THAT(levels_of("Aa\naa\n", options), ElementsAre("Aa", "aa"));
}

TEST(CsvData, ReadsCountsAndWeights) {
  const LoadedData table = read_csv_text("a,Freq\nx,0\ny,5000000000\nz,1e+05\n");
  EXPECT_THAT(table.data.weights.counts, ElementsAre(0, 5e9, 1e5));
  EXPECT_THAT(table.data.variables[0].levels, ElementsAre("x", "y", "z"));
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr("'Freq'")));
  EXPECT_TRUE(read_csv_text("a,count\nx,1\ny,2\n", {}, {"a", "count"}).data.weights.counts.empty());
  DataOptions options;
  options.weights = "w";
  EXPECT_THAT(read_csv_text("a;w\nx;1,250\ny;0.5\n", options).data.weights.survey, ElementsAre(1.25, 0.5));
}

TEST(CsvData, ReadsShortCellsBetweenClustersAndWeights) {
  std::mt19937 random(1);
  for (const std::size_t width : {1, 17, 70}) {
    std::string text = "site";
    for (std::size_t c = 0; c < width; ++c) text += fmt::format(",v{}", c);
    text += ",w\n";
    LabelTable labels(100);
    std::vector<double> weights;
    std::vector<std::uint32_t> clusters;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      const std::string_view marks = row % 3 == 0 ? "\"" : "";
      text += fmt::format("{0}s{1}{0}", marks, clusters.emplace_back(row / 7));
      for (std::size_t c = 0; c < width; ++c)
        text += "," + labels[row].emplace_back(random() % 90 == 0 ? "10" : std::to_string(random() % 3));
      text +=
          fmt::format(",{}{}", weights.emplace_back(1 + random() % 1000 / 7.0), row % 2 == 0 ? "\n" : "\r\n");
    }
    DataOptions options;
    options.weights = "w";
    options.cluster = "site";
    const LoadedData loaded = read_csv_text(text, options);
    EXPECT_EQ(labels_of(loaded.data), labels);
    EXPECT_EQ(loaded.data.weights.survey, weights);
    EXPECT_EQ(loaded.data.weights.clusters, clusters);
    text += "s0";
    for (std::size_t c = 0; c < width; ++c) text += ",1";
    EXPECT_THAT(csv_refusal(text + ",-2\n", options),
                HasSubstr("line 102, column 'w': '-2' is not a weight"));
  }
}

TEST(CsvData, NamesThePlaceOfEachFault) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "is empty"},
      {"a,b\n", "no rows"},
      {"a,b\n0,0\n0,1,1\n1,0\n", "line 3: this row has 3 cells"},
      {"a,b\n\"x\ny\",0\n\n0\n1,0\n", "line 5: this row has 1 cell"},
      {"a,b\n0,0\n1,\"x\n", "line 3, column 2: a quote is never closed"},
      {"a,b\n0,0\n1,caf\xE9\n", "line 3: this is not UTF-8"},
      {std::string_view("\xFF\xFE"
                        "a\0,\0",
                        6),
       "not UTF-8"},
      {"a,count\nx,1\ny,-2\n", "line 3, column 'count'"},
      {"a,count\nx,1.5\ny,2\n", "--weights"},
      {"a;count\nx;1.000\ny;2\n", "thousands"},
      {"a,count\nx,0\ny,0\n", "is 0"},
      {"a,count,freq\nx,1,1\ny,1,1\n", "--count"},
      {"a,a,b\n0,0,0\n1,1,1\n", "more than one column is named 'a'"},
      {"0,0\n0,1\n1,1\n", "--no-header"},
      {"yes,no\nno,no\nyes,yes\n", "--no-header"},
      {"x,u,rare\ny,u,p\nx,v,q\n", "--no-header"},
      {"a,b\n0,1\n1,0\na,b\n1,1\n", "line 4: this row repeats the header"},
      {"a,b\nyears,metres\n0,1\n1,0\n", "line 2: this row shares no label"},
      {"a,b\n0,1\n1,0\nSource: survey,\n", "line 4: this row holds only"},
      {"a,b,count\nx,u,1\ny,u,2\nTotal,,3\n", "line 4: this row looks like a total"},
      {",a,b\n1,0,1\n2,1,0\n3,1,1\nTotal,2,2\n", "line 5: this row looks like a total"},
      {"a,,b,count\nx,p,u,1\nx,q,u,2\nx,Sum,u,3\ny,p,v,4\ny,Sum,v,4\n",
       "line 4: this row looks like a total"},
      {",x,y\nu,40,20\nv,10,30\n", "two-way table"},
      {"a,x,y,z\nu,12,0,7\nv,3,25,7\n", "two-way table"},
      {"a,b\n0,1\n.,0\n1,1\n", "--na"},
      {"a,b,people\n0,0,4\n0,1,2\n1,0,1\n1,1,3\n", "--count 'people'"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(csv_refusal(text), HasSubstr(message)) << text;
}

TEST(CsvData, FindsCountsBesideColumnsThatTheModelLeavesOut) {
  const std::string table =
      "a,b,c,size\n0,0,x,4\n0,1,x,2\n1,0,x,1\n1,1,x,3\n0,0,y,4\n0,1,y,2\n1,0,y,7\n1,1,y,3\n";
  EXPECT_THAT(csv_refusal(table, {}, {"a", "b"}), HasSubstr("--count 'size'"));
  EXPECT_EQ(csv_refusal("id,a,b,age\n7,0,0,40\n9,0,1,22\n4,0,0,31\n5,1,1,35\n", {}, {"a", "b"}), "accepted");
}

TEST(CsvData, FindsTheCountsOfASparseTableByTheirShape) {
  std::string table = "a,b,c,d,e,f,plants";
  for (int row = 0; row < 16; ++row) {
    table += '\n';
    for (int bit = 0; bit < 6; ++bit) table += fmt::format("{},", row * 11 >> bit & 1);
    table += std::to_string(row < 10 ? 1 : 3 * row - 28);
  }
  EXPECT_THAT(csv_refusal(table), HasSubstr("--count 'plants'"));
  EXPECT_THAT(csv_refusal(table, {}, {"a", "b"}), HasSubstr("--count 'plants'"));
}

TEST(CsvData, SurveysWithManyOtherColumnsAreNotTakenForTables) {
  std::mt19937 random(3);
  for (std::size_t rows = 40; rows < 400; rows += 12) {
    std::string text = "a,b,c,d,e,f,g,h,i,j,k,l,m,age";
    for (std::size_t cell = 0; cell < 14 * rows; ++cell) {
      text += fmt::format("{}{}", cell % 14 == 0 ? '\n' : ',', random() % (cell % 14 == 13 ? 9 : 3));
    }
    EXPECT_EQ(csv_refusal(text, {}, {"a", "b"}), "accepted") << rows;
    EXPECT_EQ(csv_refusal(text), "accepted") << rows;
  }
}

TEST(CsvData, RefusesMeasurementsAndIdentifiersButNotManyLevels) {
  std::string text = "id,height,town,note\n";
  for (int i = 0; i < 5000; ++i) text += fmt::format("p{},1.{:02},t{},\"\xFF\"\n", i, i % 90, i % 100);
  EXPECT_THAT(csv_refusal(text, {}, {"id"}), HasSubstr("column 'id' has more than 1000"));
  EXPECT_THAT(csv_refusal(text, {}, {"height"}), HasSubstr("column 'height' looks like measurements"));
  EXPECT_EQ(read_csv_text(text, {}, {"town"}).data.variables[0].levels.size(), 100);
  EXPECT_THAT(csv_refusal("a\n" + std::string(1'000'001, 'x')), HasSubstr("limit"));
}

TEST(CsvData, ChoosesColumnsByNameRangeAndGlob) {
  const auto chosen = [](std::vector<std::string> columns, std::vector<std::string> drop) {
    DataOptions options;
    options.columns = std::move(columns);
    options.drop = std::move(drop);
    return Header("data.csv", {"", "a1", "a2", "a-3", "b,c", "z"}, options).offered();
  };
  EXPECT_THAT(chosen({"a*"}, {"a2"}), ElementsAre(1, 3));
  EXPECT_THAT(chosen({"a2:z"}, {"b,c"}), ElementsAre(2, 3, 5));
  EXPECT_THAT(chosen({"a1-a-3,z"}, {}), ElementsAre(1, 2, 3, 5));
  EXPECT_THAT(chosen({}, {"3-5"}), ElementsAre(1, 5));
  EXPECT_THAT(testing::refusal([&] { chosen({"zz"}, {}); }), HasSubstr("did you mean 'z'"));
}

// Most rows have one-character cells, and some have holes, so that every path is taken.
struct RandomTable {
  LabelTable rows;
  std::string text;

  RandomTable(std::size_t row_count, std::size_t columns, unsigned seed) : rows(row_count) {
    std::mt19937 random(seed);
    const std::string ending = seed % 2 == 0 ? "\n" : "\r\n";
    const std::string_view alphabet = seed % 3 == 0 ? "01" : "0159AZ~";
    const bool has_index = seed % 5 == 0;
    for (std::size_t c = 0; c < columns; ++c) text += fmt::format("{}v{}", c > 0 || has_index ? "," : "", c);
    for (std::size_t r = 0; r < row_count; ++r) {
      const bool is_regular = r == 0 || r + 1 == row_count || random() % 8 != 0;
      text += ending + (has_index ? fmt::format("\"{}\",", r) : "");
      for (std::size_t c = 0; c < columns; ++c) {
        std::string label(1, alphabet[random() % alphabet.size()]);
        if (!is_regular && random() % 4 == 0)
          label = random() % 3 == 0 ? "?" : fmt::format("l{}", random() % 4 + c);
        const bool is_hole = c > 0 && r > 0 && r + 1 < row_count && random() % 16 == 0;
        text += (c > 0 ? "," : "") + (!is_hole ? label : random() % 2 == 0 ? "" : "NA");
        rows[r].push_back(is_hole ? "?" : label);
      }
    }
  }
};

TEST(CsvData, RandomTablesComeBackOnEveryInstructionSet) {
  unsigned seed = 0;
  testing::at_each_vector_width([&] {
    for (const std::size_t columns : {1, 2, 17, 64, 65, 66, 300}) {
      const RandomTable table(std::array{63, 64, 65, 200}[seed % 4], columns, seed);
      EXPECT_EQ(labels_of(read_csv_text(table.text).data), table.rows) << "seed " << seed;
      ++seed;
    }
  });
}

TEST(CsvData, StreamsAGzippedFileInBlocks) {
  const testing::TempFolder folder;
  const RandomTable table(2100, 130, 1);
  DataOptions options;
  options.path = folder / "data.csv.gz";
  gzFile compressed = gzopen(options.path.c_str(), "wb1");
  gzwrite(compressed, table.text.data(), table.text.size());
  gzclose(compressed);

  CsvData file(TextInput(options.path), options);
  const DataOutline outline = file.outline(file.header().offered(), 512);
  LabelTable rows;
  file.for_each_block(512, [&](std::size_t first, const Columns& columns, const RowWeights&) {
    EXPECT_EQ(first, rows.size());
    const Dataset block{outline.variables, columns.rows(), {}, std::make_shared<ColumnsInMemory>(columns)};
    std::ranges::copy(labels_of(block), std::back_inserter(rows));
  });
  EXPECT_EQ(rows, table.rows);

  std::filesystem::resize_file(options.path, std::filesystem::file_size(options.path) - 9);
  EXPECT_THAT(testing::refusal([&] { read_text(options.path); }), HasSubstr("cut short"));
}

}  // namespace
}  // namespace hopfit
