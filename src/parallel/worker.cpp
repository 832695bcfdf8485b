#include "parallel/worker.hpp"

#include <algorithm>
#include <deque>

#include "parallel/crew.hpp"
#include "parallel/failure.hpp"
#include "parallel/team.hpp"

namespace hopfit {
namespace {

class Worker final : public Team {
 public:
  Worker(Transport& transport, JobNotice job, std::span<const NamedHandler> handlers)
      : Team(&transport), job_(std::move(job)), handlers_(handlers) {}

  void run() { run_threads(job_.threads); }

 private:
  bool finished() override { return ended_; }

  void handle(Message message, Lock& /*lock*/) override {
    if (message.tag == Tag::kCancel) cancel();
    if (message.tag == Tag::kEnd) ended_ = true;
    if (message.tag == Tag::kRequest) requests_.push_back(std::move(message));
  }

  bool work(Lock& lock) override {
    if (requests_.empty()) return false;
    const Message request = std::move(requests_.front());
    requests_.pop_front();
    if (job_.stoppable && stop_requested()) cancel();
    post(cancelled_ ? Message{0, Tag::kDropped, request.batch} : answer(request, lock));
    return true;
  }

  void cancel() {
    cancelled_ = true;
    clear_stop_request();
  }

  Message answer(const Message& request, Lock& lock) {
    Bytes result;
    const auto error = unlocked(lock, [&] { result = handler()(request.body); });
    if (error) return {0, Tag::kFailure, request.batch, to_bytes(Failure::from(error))};
    return {0, Tag::kResult, request.batch, std::move(result)};
  }

  BatchHandler handler() const {
    const auto found = std::ranges::find(handlers_, job_.kind, &NamedHandler::kind);
    if (found != handlers_.end()) return found->handler;
    throw RunError("this program has no job called '" + job_.kind + "'; run the same build on every rank");
  }

  const JobNotice job_;
  const std::span<const NamedHandler> handlers_;
  std::deque<Message> requests_;
  bool cancelled_ = false;
  bool ended_ = false;
};

}  // namespace

void serve(Transport& transport, std::span<const NamedHandler> handlers) {
  for (Message order = await_message(transport); order.tag == Tag::kBegin; order = await_message(transport)) {
    Worker(transport, from_bytes<JobNotice>(order.body), handlers).run();
  }
}

}  // namespace hopfit
