#include "io/file/text_input.hpp"

#include <gmock/gmock.h>

#include "io/file/output_file.hpp"
#include "machine/control.hpp"
#include "testing/temp_folder.hpp"

namespace hopfit {
namespace {

std::vector<double> shares_shown_in_reading(std::size_t bytes) {
  const testing::TempFolder folder;
  write_file(folder / "text", std::string(bytes, 'x'));
  std::vector<double> shares;
  Control control;
  control.listen([&](const Progress& progress) { shares.push_back(progress.done / progress.total); });
  const RoleScope scope({&control});
  read_text(folder / "text");
  return shares;
}

TEST(TextInput, OnlyALargeFileShowsProgress) {
  EXPECT_THAT(shares_shown_in_reading(1'000'000), ::testing::IsEmpty());
  const std::vector<double> shares = shares_shown_in_reading(20'000'000);
  ASSERT_GT(shares.size(), 10);
  EXPECT_EQ(shares.front(), 0);
  EXPECT_EQ(shares.back(), 1);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
}

}  // namespace
}  // namespace hopfit
