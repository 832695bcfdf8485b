#include "hopfit/session.hpp"

#include <fmt/core.h>

#include <atomic>

#include "machine/cores.hpp"
#include "parallel/crew.hpp"
#include "parallel/worker.hpp"

namespace hopfit {
namespace {

constexpr int kMaxThreads = 1024;

std::atomic<bool> stop_flag{false};

std::unique_ptr<Crew> make_crew(std::unique_ptr<Transport> transport, std::vector<int> shares) {
  auto crew = std::make_unique<Crew>();
  crew->control.runner = crew.get();
  crew->transport = std::move(transport);
  crew->batches_by_rank.resize(shares.size());
  crew->shares = std::move(shares);
  return crew;
}

void dismiss_workers(Crew& crew) {
  if (!crew.transport) return;
  for (int rank = 1; rank < std::ssize(crew.shares); ++rank) crew.transport->send({rank, Tag::kDismiss});
  finish_sending(*crew.transport);
}

ThreadRole role_under(Control& control) {
  const ThreadRole role = ThreadRole::current();
  return role.control == &control ? role : ThreadRole{&control};
}

}  // namespace

void request_stop() noexcept { stop_flag = true; }
bool stop_requested() { return stop_flag; }
void clear_stop_request() { stop_flag = false; }

Session::Session(std::unique_ptr<Crew> crew) : crew_(std::move(crew)) { set_threads(0); }
Session::Session(int threads) : Session(make_crew(nullptr, {default_threads()})) { set_threads(threads); }
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Session make_session(std::unique_ptr<Transport> transport, std::vector<int> shares) {
  return Crew::into_session(make_crew(std::move(transport), std::move(shares)));
}

int Session::ranks() const { return static_cast<int>(crew_->shares.size()); }
int Session::threads() const { return crew_->threads.front(); }
void Session::on_progress(std::function<void(const Progress&)> callback) {
  crew_->control.listen(std::move(callback));
}
void Session::cancel() noexcept { crew_->control.cancel(); }

void Session::set_threads(int threads) {
  if (threads < 0 || threads > kMaxThreads) {
    throw InputError(
        fmt::format("--threads is {}; give 1 to {}, or 0 for the cores allowed", threads, kMaxThreads));
  }
  if (crew_->transport && !crew_->transport->allows_threads()) threads = 1;
  crew_->threads = threads == 0 ? crew_->shares : std::vector<int>(crew_->shares.size(), threads);
  crew_->control.set_threads(crew_->threads.front());
}

ActiveSession::ActiveSession(const Session& session)
    : control_(Crew::of(session).control), scope_(role_under(control_)) {
  control_.begin_call();
}

void run_batches(BatchJob& job, const Session& session) {
  const ActiveSession active(session);
  Crew::of(session).run(job);
}

void lead(Session& session, const std::function<void()>& driver) {
  Crew& crew = Crew::of(session);
  const RoleScope scope(role_under(crew.control));
  if (crew.transport && crew.transport->rank() != 0) {
    crew.in_job = true;  // so that no batch starts a job of its own
    serve(*crew.transport);
    return;
  }
  try {
    driver();
  } catch (...) {
    dismiss_workers(crew);
    throw;
  }
  dismiss_workers(crew);
}

}  // namespace hopfit
