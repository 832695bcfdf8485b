#include "cli/progress_bar.hpp"

#include <gmock/gmock.h>

namespace hopfit::cli {
namespace {

/// What a stage of 100 equal batches prints.
std::string progress_text(int width, double seconds) {
  ProgressBar bar(width);
  std::string text;
  for (int done = 0; done <= 100; ++done)
    text += bar.update({"fit", 1.0 * done, 100}, 7 + seconds / 100 * done);
  return text;
}

TEST(ProgressBar, ShortRunsPrintNothing) {
  EXPECT_EQ(progress_text(80, 0.9), "");
  EXPECT_EQ(progress_text(0, 9), "");
}

TEST(ProgressBar, ATerminalGetsOneLineThatIsErasedAtTheEnd) {
  const std::string text = progress_text(65, 200);
  EXPECT_THAT(text, ::testing::HasSubstr("\r[##########..........] fit: 50%, about 1.7 min left\033[K"));
  EXPECT_THAT(text, ::testing::EndsWith("\r\033[K"));
  EXPECT_EQ(text.find('\n'), std::string::npos);
}

TEST(ProgressBar, ALogGetsAFewPlainLines) {
  const std::string text = progress_text(0, 1000);
  EXPECT_THAT(text, ::testing::StartsWith("fit: 10%, about 15.0 min left\n"));
  EXPECT_LE(std::ranges::count(text, '\n'), 10);
  EXPECT_EQ(text.find_first_of("\r\033"), std::string::npos);
}

}  // namespace
}  // namespace hopfit::cli
