#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>

namespace hopfit {

/// The doubles in the widest vector. Lists are padded to this whatever the processor.
inline constexpr std::size_t kOctet = 8;
constexpr std::size_t whole_octets(std::size_t size) { return (size + kOctet - 1) / kOctet * kOctet; }

/// Numbers on a cache-line boundary. Growing discards the contents.
template <class T>
class Aligned {
 public:
  Aligned() = default;
  Aligned(const Aligned& other) { std::copy_n(other.data(), other.capacity_, reserve(other.capacity_)); }
  Aligned(Aligned&&) noexcept = default;
  Aligned& operator=(const Aligned& other) { return *this = Aligned(other); }
  Aligned& operator=(Aligned&&) noexcept = default;
  ~Aligned() = default;

  T* reserve(std::size_t size) {
    if (size > capacity_) {
      data_.reset();
      capacity_ = 0;
      data_.reset(static_cast<T*>(::operator new(size * sizeof(T), kAlignment)));
      capacity_ = size;
    }
    return data();
  }
  T* filled(std::size_t size, T value) {
    std::fill_n(reserve(size), size, value);
    return data();
  }
  T* data() const { return data_.get(); }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(T* data) const { ::operator delete(data, kAlignment); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t capacity_ = 0;
};

using AlignedDoubles = Aligned<double>;

}  // namespace hopfit
