#include "machine/cores.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace hopfit {
namespace {

TEST(CoreShare, RanksSplitTheCoresThatTheyHaveInCommon) {
  EXPECT_EQ(core_share(0x3F, std::vector<CoreSet>(3, 0x3F), HUGE_VAL), 2);
  EXPECT_EQ(core_share(0x0F, std::vector<CoreSet>{0x0F, 0xF0}, HUGE_VAL), 4);
  EXPECT_EQ(core_share(0x0F, std::vector<CoreSet>{0x0F, 0xF0, 0x0F}, HUGE_VAL), 2);
  EXPECT_EQ(core_share(0x03, std::vector<CoreSet>(8, 0x03), HUGE_VAL), 1);
}

TEST(CoreShare, RanksSplitTheQuota) {
  EXPECT_EQ(core_share(0xFF, std::vector<CoreSet>(1, 0xFF), 1.5), 2);
  EXPECT_EQ(core_share(0xFF, std::vector<CoreSet>(2, 0xFF), 2), 1);
  EXPECT_EQ(core_share(0xFF, std::vector<CoreSet>(2, 0xFF), 100), 4);
}

}  // namespace
}  // namespace hopfit
