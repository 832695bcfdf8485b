#pragma once

#include <mutex>
#include <optional>

namespace hopfit {

/// A value that the first thread to need it makes.
template <class T>
class Lazy {
 public:
  /// The arguments are its constructor's, and only the first call's count.
  template <class... Arguments>
  const T& get(const Arguments&... arguments) const {
    const std::lock_guard lock(mutex_);
    return value_ ? *value_ : value_.emplace(arguments...);
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace hopfit
