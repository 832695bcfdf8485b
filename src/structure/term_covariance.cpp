#include "structure/term_covariance.hpp"

#include <algorithm>
#include <vector>

namespace hopfit {
namespace {

void invert(const Cholesky& factored, std::size_t size, PaddedMatrix& inverse) {
  PaddedMatrix root;
  factored.inverse_root(size, root);
  inverse.reset(size);
  add_gram(root, 0, inverse);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) inverse[i][j] = inverse[j][i];
  }
}

class WholeCovariance final : public TermCovariance {
 public:
  WholeCovariance(const Cholesky& information, std::size_t size) { invert(information, size, matrix_); }

  bool choose(std::size_t first, std::size_t size) override {
    first_ = first;
    PaddedMatrix& block = block_.reset(size);
    for (std::size_t i = 0; i < size; ++i)
      std::copy_n(matrix_[first + i] + first + i, size - i, block[i] + i);
    return block_.factor(0);
  }
  void solve(std::span<double> block) override { block_.solve(block); }

  void subtract_columns(std::span<const double> block, std::span<double> parameters) override {
    for (std::size_t b = 0; b < block.size(); ++b) {
      const double* const row = matrix_[first_ + b];
      const double factor = block[b];
      for (std::size_t j = 0; j < parameters.size(); ++j) parameters[j] -= factor * row[j];
    }
  }

  // The block's own rows are never read again, so they stay.
  void condition() override {
    std::vector<double> slopes;
    for (std::size_t i = 0; i < matrix_.size(); ++i) {
      if (i >= first_ && i < first_ + block_.size()) continue;
      slopes.assign(matrix_[i] + first_, matrix_[i] + first_ + block_.size());
      solve(slopes);
      subtract_columns(slopes, {matrix_[i], matrix_.size()});
    }
  }

  const Cholesky& block() const { return block_; }

 private:
  PaddedMatrix matrix_;
  Cholesky block_;
  std::size_t first_ = 0;
};

// By LevelBlocks: the levels' coefficients are independent, and a parameter is a level's less the baseline's.
// Parameters go by covariate, and then by level.
class LevelCovariance final : public TermCovariance {
 public:
  explicit LevelCovariance(const LevelBlocks& blocks) : free_levels_(blocks.blocks().size() - 1) {
    for (const Cholesky& block : blocks.blocks()) levels_.emplace_back(block, block.size());
  }

  bool choose(std::size_t first, std::size_t size) override {
    size /= free_levels_;
    PaddedMatrix& total = precision_.reset(size);
    PaddedMatrix root;
    for (WholeCovariance& level : levels_) {
      if (!level.choose(first / free_levels_, size)) return false;
      level.block().inverse_root(size, root);
      add_gram(root, 0, total);
    }
    return precision_.factor(0);
  }

  // Each level's precision times its distance from the precision-weighted mean of all, the baseline's 0 too.
  void solve(std::span<double> block) override {
    std::vector<double> mean(precision_.size());
    for (std::size_t k = 0; k < free_levels_; ++k) {
      std::vector<double> own = at_level(block, k);
      levels_[k + 1].solve(own);
      std::ranges::transform(mean, own, mean.begin(), std::plus());
    }
    precision_.solve(mean);
    for (std::size_t k = 0; k < free_levels_; ++k) {
      std::vector<double> own = at_level(block, k);
      std::ranges::transform(own, mean, own.begin(), std::minus());
      levels_[k + 1].solve(own);
      for (std::size_t c = 0; c < own.size(); ++c) block[c * free_levels_ + k] = own[c];
    }
  }

  void subtract_columns(std::span<const double> block, std::span<double> parameters) override {
    std::vector<double> total(precision_.size());
    for (std::size_t j = 0; j < block.size(); ++j) total[j / free_levels_] += block[j];
    std::vector<double> shared(parameters.size() / free_levels_);
    levels_[0].subtract_columns(total, shared);
    for (std::size_t k = 0; k < free_levels_; ++k) {
      std::vector<double> change = shared;
      levels_[k + 1].subtract_columns(at_level(block, k), change);
      for (std::size_t c = 0; c < change.size(); ++c) parameters[c * free_levels_ + k] += change[c];
    }
  }

  void condition() override {
    for (WholeCovariance& level : levels_) level.condition();
  }

 private:
  std::vector<double> at_level(std::span<const double> block, std::size_t k) const {
    std::vector<double> own(block.size() / free_levels_);
    for (std::size_t c = 0; c < own.size(); ++c) own[c] = block[c * free_levels_ + k];
    return own;
  }

  std::size_t free_levels_;
  std::vector<WholeCovariance> levels_;
  Cholesky precision_;  // the sum of the levels', for the chosen block
};

}  // namespace

std::unique_ptr<TermCovariance> TermCovariance::of(VertexModel& model) {
  if (const LevelBlocks* blocks = model.level_blocks()) return std::make_unique<LevelCovariance>(*blocks);
  return std::make_unique<WholeCovariance>(model.information(), model.parameters().size());
}

}  // namespace hopfit
