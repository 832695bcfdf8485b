#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "model/bytes.hpp"

namespace hopfit {

/// A value that goes to each worker once, and stays there while this object lives.
class Parcel {
 public:
  using Packer = std::function<Bytes()>;

  /// Keeps a reference to `value`, which must not change. Nothing is copied until a worker needs it.
  template <class T>
  explicit Parcel(const T& value) : pack_(std::make_shared<Packer>([&value] { return to_bytes(value); })) {}
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;

  std::uint64_t id() const { return id_; }
  Bytes pack() const { return (*pack_)(); }
  /// Expires with this object.
  std::weak_ptr<const void> life() const { return pack_; }

 private:
  inline static std::atomic<std::uint64_t> count_ = 0;

  std::uint64_t id_ = ++count_;
  std::shared_ptr<const Packer> pack_;
};

/// A Parcel on a worker. The first thread that needs the value unpacks it.
class ReceivedParcel {
 public:
  explicit ReceivedParcel(Bytes bytes) : bytes_(std::move(bytes)) {}

  template <class T>
  const T& as() {
    const std::lock_guard lock(mutex_);
    if (!value_) {
      const auto value = std::make_shared<T>();
      ByteReader{bytes_}(*value);
      value_ = value;
      bytes_ = Bytes();
    }
    return *static_cast<const T*>(value_.get());
  }

 private:
  std::mutex mutex_;
  Bytes bytes_;
  std::shared_ptr<const void> value_;
};

/// A member of a value that crosses ranks: a reference on the master, and a copy on a worker.
template <class T>
class Lent {
 public:
  Lent() = default;
  Lent(const T& value) : value_(&value) {}  // NOLINT(google-explicit-constructor): it stands for a reference

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_; }

  void transfer(ByteWriter& writer) const { writer(*value_); }
  void transfer(ByteReader& reader) {
    const auto copy = std::make_shared<T>();
    reader(*copy);
    copy_ = copy;
    value_ = copy.get();
  }

 private:
  const T* value_ = nullptr;
  std::shared_ptr<const T> copy_;
};

}  // namespace hopfit
