#include "machine/ready_team.hpp"

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>

#include "machine/control.hpp"

namespace hopfit {

// The next loop mostly comes sooner than a sleeping thread would wake.
template <class Condition>
void ReadyTeam::await(const Condition& is_met) {
  const auto bedtime = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (std::chrono::steady_clock::now() < bedtime) {
    if (is_met()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  ++sleeping_;
  changed_.wait(lock, is_met);
  --sleeping_;
}

void ReadyTeam::signal() {
  if (sleeping_ == 0) return;
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
}

void ReadyTeam::run(const Job& job) {
  job_ = &job;
  ++jobs_posted_;
  signal();
  job();
  job_ = nullptr;
  await([&] { return helping_ == 0; });
}

void ReadyTeam::help() {
  for (unsigned seen = 0; !closed_;) {
    await([&] { return jobs_posted_ != seen || closed_; });
    seen = jobs_posted_;
    ++helping_;
    if (const Job* const job = job_) (*job)();
    if (--helping_ == 0) signal();
  }
}

void ReadyTeam::close() {
  closed_ = true;
  signal();
}

void with_ready_threads(bool is_worthwhile, const std::function<void()>& work) {
  constexpr int kMostThreads = 16;  // more would only wait
  ThreadRole role = ThreadRole::current();
  const int threads =
      is_worthwhile && role.ready == nullptr ? std::min(available_threads(), kMostThreads) : 1;
  if (threads == 1) return work();
  ReadyTeam team(threads);
  role.ready = &team;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  if (omp_get_thread_num() > 0) {
    team.help();
  } else {
    const RoleScope scope(role);
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    team.close();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hopfit
