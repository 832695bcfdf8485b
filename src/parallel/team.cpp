#include "parallel/team.hpp"

#include <omp.h>

#include <utility>

#include "parallel/failure.hpp"

namespace hopfit {

void Team::run_threads(int threads) {
  const auto take_part = [&](int thread, int team_size) {
    if (transport_ == nullptr || thread > 0) return work_until_finished();
    try {
      communicate_until_finished(team_size == 1);
    } catch (...) {
      transport_->abort(Failure::from(std::current_exception()).message);
    }
  };
  if (transport_ != nullptr) threads = transport_->allows_threads() ? threads + 1 : 1;
  if (threads <= 1) return take_part(0, 1);
  const ThreadRole role = ThreadRole::for_team();
#pragma omp parallel num_threads(threads)
  {
    const RoleScope scope(role);
    take_part(omp_get_thread_num(), omp_get_num_threads());
  }
}

void Team::post(Message message) {
  outbox_.push_back(std::move(message));
  posted_.notify_one();
}

void Team::work_until_finished() {
  Lock lock(mutex_);
  while (!finished()) {
    if (work(lock)) {
      changed_.notify_all();
    } else {
      if (idle_++ == 0) posted_.notify_one();
      changed_.wait(lock);
      --idle_;
    }
  }
  changed_.notify_all();
  posted_.notify_one();
}

void Team::communicate_until_finished(bool alone) {
  Lock lock(mutex_);
  Backoff backoff;
  while (!finished() || !outbox_.empty()) {
    if (exchange_messages(lock) || (alone && work(lock))) {
      backoff.reset();
      continue;
    }
    const bool transferring = transport_->transferring();
    const auto pause = alone || idle_ > 0 ? backoff.next(transferring) : Backoff::while_busy(transferring);
    if (alone) {
      transport_->sleep(pause);
    } else if (outbox_.empty()) {
      posted_.wait_for(lock, pause);
    }
  }
  changed_.notify_all();
}

bool Team::exchange_messages(Lock& lock) {
  std::vector<Message> outgoing = std::exchange(outbox_, {});
  lock.unlock();
  for (Message& message : outgoing) transport_->send(std::move(message));
  std::optional<Message> incoming = transport_->receive();
  lock.lock();
  if (!incoming) return !outgoing.empty();
  handle(std::move(*incoming), lock);
  changed_.notify_all();
  return true;
}

}  // namespace hopfit
