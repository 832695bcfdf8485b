#pragma once

#include <cstddef>
#include <span>

#include "data/aligned.hpp"
#include "model/bytes.hpp"

namespace hopfit {

/// A square matrix whose rows are padded to whole vectors.
class PaddedMatrix {
 public:
  /// Makes it `size` by `size` zeros.
  void reset(std::size_t size);
  std::size_t size() const { return size_; }
  /// Never a multiple of 64, at which a column would fall into only a few cache sets.
  std::size_t stride() const { return whole_octets(size_) + (whole_octets(size_) % 64 == 0 ? kOctet : 0); }
  double* operator[](std::size_t row) const { return memory_.data() + row * stride(); }
  void add_to_diagonal(double value) {
    for (std::size_t j = 0; j < size_; ++j) (*this)[j][j] += value;
  }

 private:
  AlignedDoubles memory_;
  std::size_t size_ = 0;
};

/// A = U'U, in place, with kernels chosen at run time; Eigen's vector width is fixed when it is compiled.
class Cholesky {
 public:
  /// Returns a matrix of zeros, whose upper triangle the caller fills before factor().
  PaddedMatrix& reset(std::size_t size);
  /// Returns false, leaving nothing usable, unless every pivot is above `floor`.
  bool factor(double floor);

  std::size_t size() const { return upper_.size(); }
  /// Replaces x by the solution of A y = x.
  void solve(std::span<double> x);
  double log_determinant() const;
  /// What is left of row i's diagonal once the earlier rows have explained all they can.
  double pivot(std::size_t i) const {
    return 1 / (inverse_diagonal_.data()[i] * inverse_diagonal_.data()[i]);
  }
  /// Writes the lower triangular Y for which Y'Y is the last `size` rows and columns of A's inverse.
  void inverse_root(std::size_t size, PaddedMatrix& root) const;

  /// It must be factored.
  void transfer(ByteWriter& writer) const;
  void transfer(ByteReader& reader);

 private:
  PaddedMatrix upper_;  // above the diagonal only
  AlignedDoubles inverse_diagonal_, work_;
};

/// The diagonal of Y'Y, for a lower triangular Y.
void gram_diagonal(const PaddedMatrix& root, std::span<double> diagonal);

/// Adds to `out` the upper triangle of C'C,
/// where C is `out.size()` columns of the lower triangular `matrix` from `first_column` on.
void add_gram(const PaddedMatrix& matrix, std::size_t first_column, PaddedMatrix& out);

}  // namespace hopfit
