#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>

#include "machine/control.hpp"

namespace hopfit {

/// How a loop is shared among threads. It never changes the results.
struct Sharing {
  std::size_t grain = 1;  ///< items that a thread takes at once; a loop of no more stays on one thread
  std::size_t most_threads = std::numeric_limits<std::size_t>::max();

  /// One thread, unless the loop is long enough to pay for waking others.
  static Sharing only_if(bool is_worthwhile, std::size_t grain = 1) {
    return is_worthwhile ? Sharing{grain} : Sharing{grain, 1};
  }
  /// For `count` items that take about `seconds` together.
  static Sharing by_time(std::size_t count, double seconds);
};

/// How many threads pay for work of about `seconds`, at least 1.
std::size_t threads_worth(double seconds);

/// One thread's turns at the items of a loop.
class ItemTurns {
 public:
  ItemTurns(std::atomic<std::size_t>& next, std::size_t count, std::size_t grain)
      : next_(next), count_(count), grain_(grain) {}

  /// Moves to another item, if there is one.
  bool next() { return ++item_ < end_ || take_more(); }
  std::size_t item() const { return item_; }

 private:
  bool take_more();

  std::atomic<std::size_t>& next_;
  std::size_t count_, grain_, item_ = 0, end_ = 0;
};

/// Runs `work` once on each thread that takes part.
void share_items(std::size_t count, Sharing sharing, const std::function<void(ItemTurns&)>& work);

/// Calls body(scratch, i) for each i below `count`, on the session's threads, each of which has its own
/// scratch from make_scratch(). Items are begun in order. After an exception or a request to cancel no more
/// are handed out, and the exception of the earliest item is thrown, as a plain loop would.
template <class MakeScratch, class Body>
void parallel_for_with(std::size_t count, const MakeScratch& make_scratch, const Body& body,
                       Sharing sharing = {}) {
  share_items(count, sharing, [&](ItemTurns& turns) {
    auto scratch = make_scratch();
    while (turns.next()) body(scratch, turns.item());
  });
}

/// The same for body(i).
template <class Body>
void parallel_for(std::size_t count, const Body& body, Sharing sharing = {}) {
  share_items(count, sharing, [&](ItemTurns& turns) {
    while (turns.next()) body(turns.item());
  });
}

}  // namespace hopfit
