#include "machine/parallel_for.hpp"

#include <gmock/gmock.h>

#include <string>
#include <thread>
#include <vector>

#include "hopfit/error.hpp"
#include "machine/ready_team.hpp"
#include "testing/sessions.hpp"

namespace hopfit {
namespace {

// On one thread, on OpenMP's, and on a ready team.
void in_every_way(const std::function<void()>& test) {
  testing::on_threads(1, test);
  testing::on_threads(3, test);
  testing::on_threads(3, [&] { with_ready_threads(true, test); });
}

TEST(ParallelFor, DoesEachItemOnce) {
  in_every_way([] {
    for (const std::size_t count : {0, 1, 7, 1000}) {
      for (const std::size_t grain : {1, 3, 2000}) {
        std::vector<int> visits(count);
        parallel_for(count, [&](std::size_t i) { ++visits[i]; }, {grain});
        EXPECT_EQ(visits, std::vector(count, 1));
      }
    }
  });
}

TEST(ParallelFor, ItsThreadsWorkAtOnceAndStartNoMore) {
  const auto meet = [] {
    std::atomic<int> arrived = 0;
    parallel_for(3, [&](std::size_t) {
      EXPECT_EQ(available_threads(), 1);
      for (++arrived; arrived < 3;) std::this_thread::yield();
    });
    EXPECT_EQ(available_threads(), 3);
  };
  testing::on_threads(3, meet);
  testing::on_threads(3, [&] { with_ready_threads(true, meet); });
}

TEST(ParallelFor, ThrowsTheEarliestItemsException) {
  in_every_way([] {
    const auto fail_from_40 = [](std::size_t i) {
      if (i == 40) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      if (i >= 40) throw InputError(std::to_string(i));
    };
    EXPECT_THAT([&] { parallel_for(100, fail_from_40); },
                ::testing::ThrowsMessage<InputError>(::testing::StrEq("40")));
  });
}

TEST(ParallelFor, StopsWhenCancelled) {
  in_every_way([] {
    Control& control = *ThreadRole::current().control;
    control.begin_call();
    EXPECT_THROW(parallel_for(std::size_t{1} << 50, [&](std::size_t) { control.cancel(); }), Cancelled);
    control.end_call();
    EXPECT_NO_THROW(check_cancelled());
  });
}

TEST(Stage, OnlyTheOutermostIsReportedAndItEndsComplete) {
  Control control;
  std::vector<std::pair<std::string, double>> seen;
  control.listen([&](const Progress& progress) { seen.emplace_back(progress.stage, progress.done); });
  const RoleScope scope({&control});
  {
    Stage outer("outer", 10);
    Stage("inner", 2).advance();
    outer.reach(4);
    outer.reach(3);
  }
  EXPECT_EQ(seen, (decltype(seen){{"outer", 0}, {"outer", 4}, {"outer", 10}}));
}

}  // namespace
}  // namespace hopfit
