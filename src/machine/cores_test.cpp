#include "machine/cores.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace hopfit {
namespace {

TEST(CoreShare, RanksSplitTheCoresThatTheyHaveInCommon) {
  EXPECT_EQ(core_share(0x3F, std::vector<CoreSet>(3, 0x3F)), 2);
  EXPECT_EQ(core_share(0x0F, std::vector<CoreSet>{0x0F, 0xF0}), 4);
  EXPECT_EQ(core_share(0x0F, std::vector<CoreSet>{0x0F, 0xF0, 0x0F}), 2);
  EXPECT_EQ(core_share(0x03, std::vector<CoreSet>(8, 0x03)), 1);
}

}  // namespace
}  // namespace hopfit
