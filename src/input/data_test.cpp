#include "hopfit/data.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include <set>
#include "hopfit/error.hpp"
#include "input/problem.hpp"

namespace hopfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Kind = ColumnView::Kind;
using Type = Numbers::Type;

template <class T>
ColumnView view_of(std::string name, const std::vector<T>& values, Type type) {
  return {std::move(name), Kind::kNumbers, {values.data(), type, sizeof(T)}};
}

ColumnView labelled(std::string name, Kind kind, const std::vector<int>& codes,
                    std::vector<std::string> labels) {
  return {std::move(name), kind, {codes.data(), Type::kInt32, sizeof(int), -1}, std::move(labels)};
}

// Each row's label, or "?".
std::vector<std::string> labels_in(const Data& data, std::size_t v) {
  std::vector<std::int32_t> codes(data.rows());
  data.copy_codes(v, codes);
  std::vector<std::string> labels;
  labels.reserve(codes.size());
  for (const int code : codes) labels.push_back(code < 0 ? "?" : data.variables()[v].levels.at(code));
  return labels;
}

template <class T>
void expect_round_trips(Type type, const std::vector<T>& pool) {
  std::mt19937 random(static_cast<unsigned>(type));
  for (const std::size_t rows : {1, 63, 700, 5000}) {
    constexpr std::size_t kColumns = 70;
    std::vector<T> matrix(rows * kColumns);  // row by row
    for (std::size_t i = 0; i < matrix.size(); ++i)
      matrix[i] = pool[random() % (1 + i % kColumns % pool.size())];
    std::vector<ColumnView> views;
    for (std::size_t c = 0; c < kColumns; ++c)
      views.push_back({"v" + std::to_string(c), Kind::kNumbers, {&matrix[c], type, kColumns * sizeof(T), 7}});
    const Data data(rows, views);
    for (std::size_t c = 0; c < kColumns; ++c) {
      const std::vector<std::string> labels = labels_in(data, c);
      std::set<double> distinct;
      for (std::size_t row = 0; row < rows; ++row) {
        const auto value = static_cast<double>(matrix[row * kColumns + c]);
        const bool is_missing = std::isnan(value) || value == 7;
        ASSERT_TRUE(is_missing ? labels[row] == "?" : std::stod(labels[row]) == value) << labels[row];
        if (!is_missing) distinct.insert(value);
      }
      const auto number = [](const std::string& level) { return std::stod(level); };
      ASSERT_TRUE(std::ranges::equal(data.variables()[c].levels, distinct, {}, number));
    }
  }
}

// Columns of two codes are packed straight to a plane, unless a late value or an option forbids that.
TEST(Data, GivesBackTwoCodesAndWhatLooksLikeThemAtFirst) {
  for (const std::size_t rows : {5, 64, 4200}) {
    std::vector<int> codes(rows);
    for (std::size_t row = 0; row < rows; ++row) codes[row] = row % 3 == 0 ? 1 : 0;
    for (const int last : {0, 1, 2, 257, -1}) {
      codes.back() = last;
      std::vector<std::string> digits(rows);
      std::ranges::transform(codes, digits.begin(), [](int code) { return std::to_string(code); });
      EXPECT_EQ(labels_in(Data(rows, std::vector{view_of("v", codes, Type::kInt32)}), 0), digits);
    }
    for (int& code : codes) code = code == 1 ? 2 : 1;
    ColumnView factor = labelled("f", Kind::kFactor, codes, {"yes", "no"});
    factor.first_code = 1;
    std::vector<std::string> answers(rows);
    std::ranges::transform(codes, answers.begin(), [](int code) { return code == 1 ? "yes" : "no"; });
    EXPECT_EQ(labels_in(Data(rows, std::vector{factor}), 0), answers);
    DataOptions options;
    options.na = {"no"};
    std::ranges::replace(answers, std::string("no"), std::string("?"));
    EXPECT_EQ(labels_in(Data(rows, std::vector{factor}, options), 0), answers);
    factor.values.missing = 2;
    EXPECT_EQ(labels_in(Data(rows, std::vector{factor}), 0), answers);
  }
}

TEST(Data, GivesBackNumbersOfEveryTypeAndStrideInNumericOrder) {
  expect_round_trips<std::int8_t>(Type::kInt8, {1, 0, 7, 3, 10, -2, 127});
  expect_round_trips<std::uint8_t>(Type::kUint8, {2, 3, 255, 7, 0});
  expect_round_trips<std::int16_t>(Type::kInt16, {5, 4, 256, -32768, 7});
  expect_round_trips<std::uint32_t>(Type::kUint32, {0, 2, 4'294'967'295, 7});
  expect_round_trips<std::int64_t>(Type::kInt64, {1, 0, 4'294'967'297, -4'294'967'296, 7});
  expect_round_trips<float>(Type::kFloat32, {1, NAN, 0, 0.5, -3, 7});
  expect_round_trips<double>(Type::kFloat64, {0, 1, NAN, -0.0, 0.1, 1e12, 1e-300, 7});
}

TEST(Data, KeepsAFactorsOrderAndUnseenLevelsButSortsText) {
  const std::vector<int> codes{2, 0, -1, 2};
  const std::vector views{labelled("factor", Kind::kFactor, codes, {"never", "NA", "often"}),
                          labelled("text", Kind::kText, codes, {"z", "unseen", "a"})};
  const Data data(codes.size(), views);
  EXPECT_THAT(data.variables()[0].levels, ElementsAre("never", "NA", "often"));
  EXPECT_THAT(data.variables()[1].levels, ElementsAre("a", "z"));
  EXPECT_THAT(labels_in(data, 0), ElementsAre("often", "never", "?", "often"));
  EXPECT_THAT(labels_in(data, 1), ElementsAre("a", "z", "?", "a"));
}

TEST(Data, TakesTheOptionsOfAFile) {
  const std::vector<double> ticks{1, NAN, 1, NAN};
  const std::vector<int> codes{0, 1, 2, 1};
  const std::vector<int> counts{4, 0, 2, 1};
  const std::vector views{view_of("tick", ticks, Type::kFloat64), view_of("n", counts, Type::kInt32),
                          labelled("scale", Kind::kOrdered, codes, {"low", "mid", "high"})};
  DataOptions options;
  options.count = "n";
  options.empty = "0";
  options.baselines = {"scale=high"};
  const Data data(codes.size(), views, options);
  EXPECT_THAT(data.counts(), ElementsAre(4, 0, 2, 1));
  EXPECT_THAT(labels_in(data, 0), ElementsAre("1", "0", "1", "0"));
  EXPECT_THAT(labels_in(data, 1), ElementsAre("low", "mid", "high", "mid"));
  EXPECT_THAT(data.variables()[1].levels, ElementsAre("high", "low", "mid"));
  EXPECT_THAT(load_data(data).data.variables[1].scores, ElementsAre(3, 1, 2));
}

TEST(Data, RefusesIdentifiersOnlyWhereTheyAreUsed) {
  for (const int rows : {50, 5000}) {
    std::vector<int> ids(rows), coins(rows);
    for (int row = 0; row < rows; ++row) ids[row] = row, coins[row] = row % 2;
    const std::vector views{view_of("id", ids, Type::kInt32), view_of("coin", coins, Type::kInt32)};
    const Data data(rows, views);
    EXPECT_THAT([&] { load_data(data); }, ThrowsMessage<InputError>(HasSubstr("identifiers")));
    EXPECT_EQ(load_problem(data, Terms::formula("coin")).data.variables.size(), 1);
  }
}

TEST(Data, NoticesCountsThatWereNotNamed) {
  const std::vector<int> a{0, 0, 1, 1};
  const std::vector<int> b{0, 1, 0, 1};
  const std::vector<int> n{40, 20, 10, 30};
  DataOptions options;
  EXPECT_THAT(columns_needed({"a", "note", "b", "n"}, options, Terms::formula("a*b")), ElementsAre(0, 2, 3));
  const std::vector views{view_of("a", a, Type::kInt32), view_of("b", b, Type::kInt32),
                          view_of("n", n, Type::kInt32)};
  const Data data(a.size(), views, options);
  EXPECT_THAT([&] { load_problem(data, Terms::formula("a*b")); },
              ThrowsMessage<InputError>(HasSubstr("--count 'n'")));
  EXPECT_THAT([&] { load_data(Data(a.size(), views)); }, ThrowsMessage<InputError>(HasSubstr("--count 'n'")));
  EXPECT_THAT(columns_needed({"a", "Freq", "b"}, options), ElementsAre(0, 1, 2));
  EXPECT_EQ(options.count, "Freq");
}

TEST(Data, NeedsAColumnThatAFormulaOnlyRemoves) {
  DataOptions options;
  EXPECT_THAT(columns_needed({"a", "id", "b", "c"}, options, Terms::formula("a * b + id - id")),
              ElementsAre(0, 1, 2));
}

TEST(Data, RefusesWhatAModelFolderCouldNotHold) {
  const std::vector<int> codes{0, 1};
  const auto refused = [&](const ColumnView& view, const char* words) {
    EXPECT_THAT([&] { Data(codes.size(), {&view, 1}); }, ThrowsMessage<InputError>(HasSubstr(words)));
  };
  refused(labelled("a", Kind::kFactor, codes, {"x", "x"}), "two levels");
  refused(labelled("a", Kind::kFactor, codes, {"x", "\xE9"}), "UTF-8");
  refused(labelled("a", Kind::kFactor, codes, {"x"}), "row 2");
  refused(labelled("", Kind::kFactor, codes, {"x", "y"}), "no name");
}

}  // namespace
}  // namespace hopfit
