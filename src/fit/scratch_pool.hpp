#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace hopfit {

/// Objects that are costly to make and serve one thread at a time.
template <class T>
class ScratchPool {
 public:
  /// Returns use(object), on an idle one or on a new one made from `arguments`.
  template <class Use, class... Arguments>
  auto with_one(const Use& use, const Arguments&... arguments) {
    std::unique_ptr<T> object;
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      object = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!object) object = std::make_unique<T>(arguments...);
    auto result = use(*object);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(object));
    return result;
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace hopfit
