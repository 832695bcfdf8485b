#include "parallel/linked_ranks.hpp"

#include <deque>

#include "parallel/failure.hpp"

namespace hopfit {
namespace {

struct Invitation {
  std::string kind;
  std::size_t ranks = 0;
  std::vector<int> threads;  // by rank

  template <class Archive>
  void transfer(Archive& archive) {
    archive(kind, ranks, threads);
  }
};

class LinkedRanks final : public Peers {
 public:
  LinkedRanks(Transport& transport, std::size_t ranks) : transport_(transport), inboxes_(ranks) {}

  std::size_t rank() const override { return static_cast<std::size_t>(transport_.rank()); }
  std::size_t size() const override { return inboxes_.size(); }
  void send(std::size_t to, Bytes message) override {
    transport_.send({static_cast<int>(to), Tag::kResult, 0, std::move(message)});
  }
  void send_to_each(std::size_t first, std::size_t end, Bytes message) override {
    signal(Tag::kResult, first, end, std::make_shared<const Bytes>(std::move(message)));
  }
  void flush() override {
    wait_until([&] { return !transport_.transferring(); });
  }
  Bytes receive(std::size_t from) override {
    wait_until([&] {
      check_cancelled();
      if (failure_) std::rethrow_exception(failure_);
      if (inboxes_[from].empty() && is_dismissed_) throw RunError("the master has ended the job");
      return !inboxes_[from].empty();
    });
    flush();
    Bytes message = std::move(inboxes_[from].front());
    inboxes_[from].pop_front();
    return message;
  }

  void signal(Tag tag, std::size_t first, std::size_t end, const std::shared_ptr<const Bytes>& body = {}) {
    for (std::size_t to = first; to < end; ++to) {
      if (to != rank()) transport_.send({static_cast<int>(to), tag, 0, {}, body});
    }
  }
  void await_joins(std::size_t count) {
    wait_until([&] { return joins_ == count; });
  }

  void end_as_master() {
    signal(Tag::kEnd, 1, size());
    await_ends();
  }
  /// The master hears last, since it then starts other jobs.
  void end_as_worker() {
    wait_until([&] { return is_dismissed_; });
    signal(Tag::kEnd, 1, size());
    await_ends();
    signal(Tag::kEnd, 0, 1);
    finish_sending(transport_);
  }

 private:
  void await_ends() {
    wait_until([&] { return ends_ + 1 == size() && !transport_.transferring(); });
  }

  template <class Condition>
  void wait_until(const Condition& is_met) {
    for (Backoff backoff; !is_met();) {
      if (std::optional<Message> message = transport_.receive()) {
        file(std::move(*message));
        backoff.reset();
      } else {
        transport_.sleep(backoff.next(transport_.transferring()));
      }
    }
  }

  void file(Message message) {
    if (message.tag == Tag::kJoin) ++joins_;
    if (message.tag == Tag::kEnd) ++ends_;
    if (message.tag == Tag::kEnd && message.peer == 0) is_dismissed_ = true;
    if (message.tag == Tag::kFailure && !failure_)
      failure_ = from_bytes<Failure>(message.body).to_exception(message.peer);
    if (message.tag == Tag::kResult) inboxes_[message.peer].push_back(std::move(message.body));
  }

  Transport& transport_;
  std::vector<std::deque<Bytes>> inboxes_;  // by sender
  std::size_t joins_ = 0, ends_ = 0;
  bool is_dismissed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void lead_peers(Crew& crew, std::string_view kind, std::size_t most_ranks, const PeerWork& lead) {
  const Invitation invitation{std::string(kind), std::min(most_ranks, crew.threads.size()), crew.threads};
  LinkedRanks peers(*crew.transport, invitation.ranks);
  peers.signal(Tag::kJoin, 1, peers.size(), std::make_shared<const Bytes>(to_bytes(invitation)));
  peers.await_joins(peers.size() - 1);
  peers.signal(Tag::kJoin, 1, peers.size());
  std::exception_ptr error;
  crew.in_job = true;
  try {
    lead(peers);
  } catch (...) {
    error = std::current_exception();
  }
  crew.in_job = false;
  peers.end_as_master();
  if (error) std::rethrow_exception(error);
}

void follow_peers(Transport& transport, const Message& invitation) {
  const auto job = from_bytes<Invitation>(invitation.body);
  LinkedRanks peers(transport, job.ranks);
  ThreadRole::current().control->set_threads(job.threads[peers.rank()]);
  peers.signal(Tag::kJoin, 0, 1);
  peers.await_joins(1);
  try {
    find_follower(job.kind)(peers);
  } catch (...) {
    transport.send({0, Tag::kFailure, 0, to_bytes(Failure::from(std::current_exception()))});
  }
  peers.end_as_worker();
}

}  // namespace hopfit
