#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>

namespace hopfit {

/// The doubles in the widest vector. Lists are padded to this whatever the processor.
inline constexpr std::size_t kOctet = 8;
constexpr std::size_t whole_octets(std::size_t size) { return (size + kOctet - 1) / kOctet * kOctet; }

/// Doubles on a cache-line boundary. Growing discards the contents.
class AlignedDoubles {
 public:
  double* reserve(std::size_t size) {
    if (size > capacity_) {
      data_.reset();
      data_ = hwy::AllocateAligned<double>(capacity_ = size);
      if (!data_) {
        capacity_ = 0;
        throw std::bad_alloc();
      }
    }
    return data_.get();
  }
  double* filled(std::size_t size, double value) {
    std::fill_n(reserve(size), size, value);
    return data_.get();
  }
  double* data() const { return data_.get(); }

 private:
  hwy::AlignedFreeUniquePtr<double[]> data_;
  std::size_t capacity_ = 0;
};

}  // namespace hopfit
