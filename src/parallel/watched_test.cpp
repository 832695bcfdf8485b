#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "hopfit/error.hpp"
#include "machine/parallel_for.hpp"
#include "parallel/crew.hpp"

namespace hopfit {
namespace {

void work_for_ever() {
  Stage stage("for ever", 2);
  stage.advance();
  parallel_for(std::size_t{1} << 50, [](std::size_t) { usleep(100); });
}

std::size_t watched_sum(Session& session) {
  std::atomic<std::size_t> sum = 0;
  run_watched(session, [&] { parallel_for(100, [&](std::size_t i) { sum += i; }); }, {});
  return sum;
}

TEST(RunWatched, WhatTheWatcherThrowsCancelsTheWorkAndTheSessionLivesOn) {
  Session session(2);
  const auto caller = std::this_thread::get_id();
  const auto watch = [&](const Progress& progress) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    if (progress.stage == "for ever" && progress.done == 1) throw std::domain_error("enough");
  };
  EXPECT_THROW(run_watched(session, work_for_ever, watch), std::domain_error);
  EXPECT_EQ(watched_sum(session), 4950);
  EXPECT_THROW(run_watched(session, [] { throw InputError("bad"); }, {}), InputError);
}

TEST(Cancel, EndsOnlyItsOwnSessionsCallUnderWay) {
  Session first(2);
  Session second(3);
  second.cancel();
  const ActiveSession active(second);
  std::thread([&] {
    EXPECT_THROW(run_watched(first, work_for_ever, [&](const Progress&) { first.cancel(); }), Cancelled);
  }).join();
  EXPECT_NO_THROW(check_cancelled());
  EXPECT_EQ(available_threads(), 3);
}

TEST(RunWatched, AForkedProcessCanUseThreadsAgain) {
  Session session(2);
  ASSERT_EQ(watched_sum(session), 4950);
  usleep(20'000);  // a sanitizer's locks are not safe across a fork while threads are still ending
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(watched_sum(session) == 4950 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace hopfit
