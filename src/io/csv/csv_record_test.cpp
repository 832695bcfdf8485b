#include "text/csv_record.hpp"

#include <gtest/gtest.h>

#include <random>

#include "io/csv/regular_line.hpp"
#include "io/file/text_input.hpp"

namespace hopfit {
namespace {

std::string random_characters(std::mt19937& random, std::string_view alphabet, std::size_t most) {
  std::string text(random() % (most + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(CsvRecord, QuotedCellsComeBack) {
  std::mt19937 random(1);
  Record record;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::string> cells(1 + random() % 4);
    std::string text;
    for (std::string& cell : cells) {
      cell = random_characters(random, "a,\"\n\r ", 5);
      text += text.empty() ? "\"" : " , \"";
      for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
      text += '"';
    }
    text += "\r\n";
    ASSERT_EQ(split_record(text, true, ',', record).bytes, text.size()) << text;
    ASSERT_EQ(std::vector<std::string>(record.cells.begin(), record.cells.end()), cells);
    const std::string_view part = std::string_view(text).substr(0, random() % text.size());
    ASSERT_EQ(split_record(part, false, ',', record).outcome, Split::kNeedsMore) << part;
  }
}

TEST(CsvRecord, TheQuickSplitAgreesWithTheGrammar) {
  std::mt19937 random(2);
  Record quick;
  Record plain;
  int accepted = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const std::string_view alphabet = trial % 2 == 0 ? "aa,,\"\" \t\r\n" : "aaaaaaaaaaaaaaaaaaaab, ";
    const TextInput input("line", random_characters(random, alphabet, trial % 2 == 0 ? 8 : 200) + '\n');
    const Split split = split_record(input.window(), true, ',', plain);
    for (std::size_t width = 1; width < 12; ++width) {
      const std::size_t bytes = split_regular_line(input.window(), ',', width, quick);
      if (bytes == 0) continue;
      ++accepted;
      ASSERT_EQ(bytes, split.bytes) << input.window();
      ASSERT_EQ(quick.cells, plain.cells) << input.window();
    }
  }
  EXPECT_GT(accepted, 10000);
}

}  // namespace
}  // namespace hopfit
