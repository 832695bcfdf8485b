#include <chrono>
#include <future>
#include <string>

#include "hopfit/error.hpp"
#include "parallel/crew.hpp"

namespace hopfit {

void run_watched(Session& session, const std::function<void()>& work,
                 const std::function<void(const Progress&)>& watch) {
  constexpr std::chrono::milliseconds kInterval{50};
  if (session.ranks() > 1) throw InputError("run_watched() needs a session of one rank; use on_progress()");
  const ActiveSession whole_call(session);  // a request to cancel outlasts each of the work's calls
  // OpenMP's pool belongs to the thread that first used it, and ends with that thread.
  std::future<void> result = std::async(std::launch::async, [&] {
    const ActiveSession active(session);
    work();
  });
  try {
    for (std::string stage; result.wait_for(kInterval) != std::future_status::ready;) {
      if (watch) watch(Crew::of(session).control.latest(stage));
    }
  } catch (...) {
    session.cancel();
    result.wait();
    throw;
  }
  result.get();
}

}  // namespace hopfit
