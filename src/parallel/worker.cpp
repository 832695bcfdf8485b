#include "parallel/worker.hpp"

#include <algorithm>
#include <deque>

#include <map>
#include "parallel/crew.hpp"
#include "parallel/failure.hpp"
#include "parallel/linked_ranks.hpp"
#include "parallel/relay.hpp"
#include "parallel/team.hpp"

namespace hopfit {
namespace {

using ReceivedParcels = std::map<std::uint64_t, ReceivedParcel>;

class Worker final : public Team {
 public:
  Worker(Transport& transport, JobNotice job, ReceivedParcels& parcels)
      : Team(&transport), job_(std::move(job)), parcels_(parcels) {
    std::erase_if(parcels_,
                  [&](const auto& entry) { return !std::ranges::binary_search(job_.living, entry.first); });
  }

  void run() { run_threads(job_.threads); }

 private:
  bool finished() override { return ended_; }

  void handle(Message message, Lock& /*lock*/) override {
    if (message.tag == Tag::kCancel) cancelled_ = true;
    if (message.tag == Tag::kEnd) ended_ = true;
    if (message.tag == Tag::kParcel) parcels_.try_emplace(message.batch, std::move(message.body));
    if (message.tag == Tag::kRequest) requests_.push_back(std::move(message));
  }

  bool work(Lock& lock) override {
    if (requests_.empty()) return false;
    const Message request = std::move(requests_.front());
    requests_.pop_front();
    if (job_.stoppable && stop_requested()) cancelled_ = true;
    post(cancelled_ ? Message{0, Tag::kDropped, request.batch} : answer(request, lock));
    return true;
  }

  Message answer(const Message& request, Lock& lock) {
    std::vector<ReceivedParcel*> context;
    context.reserve(job_.context.size());
    for (const std::uint64_t id : job_.context) context.push_back(&parcels_.at(id));
    Message reply{0, Tag::kResult, request.batch};
    const auto error = unlocked(lock, [&] {
      try {
        reply.body = find_handler(job_.kind)(context, request.body);
      } catch (const OutOfReach&) {
        reply.tag = Tag::kOutOfReach;
      }
    });
    if (error) return {0, Tag::kFailure, request.batch, to_bytes(Failure::from(error))};
    return reply;
  }

  const JobNotice job_;
  ReceivedParcels& parcels_;
  std::deque<Message> requests_;
  bool cancelled_ = false;
  bool ended_ = false;
};

}  // namespace

void serve(Transport& transport) {
  ReceivedParcels parcels;
  int stops = 0;
  for (Message order = await_message(transport);; order = await_message(transport)) {
    if (order.tag == Tag::kJoin) {
      follow_peers(transport, order);
    } else if (order.tag == Tag::kRelay) {
      parcels.try_emplace(order.batch, pass_parcel_on(transport, order));
    } else if (order.tag == Tag::kBegin) {
      JobNotice job = from_bytes<JobNotice>(order.body);
      if (std::exchange(stops, job.stops) != job.stops) clear_stop_request();
      Worker(transport, std::move(job), parcels).run();
    } else {
      return;
    }
  }
}

}  // namespace hopfit
