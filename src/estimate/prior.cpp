#include "estimate/prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "dense/table_penalty.hpp"

namespace hopfit {
namespace {

// One column of the product, over a term's variables, of (identity - ones / levels).
void write_centring_column(const TermSet& terms, TermId term, std::size_t index,
                           std::vector<double>& column) {
  column.resize(terms.parameter_count(term));
  column[0] = 1;
  for (std::size_t position = terms[term].size(), known = 1; position-- > 0;) {
    const std::size_t free = terms.levels(terms[term][position]) - 1;
    const std::size_t own = index / known % free;
    const double mean = 1 / static_cast<double>(free + 1);
    for (std::size_t level = free; level-- > 0;) {
      const double factor = (level == own ? 1 : 0) - mean;
      for (std::size_t i = 0; i < known; ++i) column[level * known + i] = factor * column[i];
    }
    known *= free;
  }
}

// Adds a multiple of `values` to a row, at the parameters of the shares from `first` on. `ends` gives the end
// of each share's run of consecutive parameters.
template <class Shares>
void add_in_runs(const Shares& shares, std::span<const std::size_t> ends, std::size_t first,
                 std::span<const double> values, double multiple, double* row) {
  for (; first < shares.size(); first = ends[first]) {
    double* const target = row + shares[first].parameter;
    for (std::size_t i = 0; i < ends[first] - first; ++i) target[i] += multiple * values[first + i];
  }
}

}  // namespace

double default_strength(std::size_t degree) { return std::max(0.5, static_cast<double>(degree) / 4); }

void GaussianPrior::assign(const TermSet& terms, const Frequencies& uniform, TermId first_term, double ridge,
                           std::span<const std::uint32_t> degrees, double main_ridge) {
  terms_ = &terms;
  uniform_ = &uniform;
  has_heavy_tails_ = ridge == 0;
  strengths_.assign(terms.size(), 0);
  weights_.assign(terms.size(), 1);
  for (TermId t = first_term; t < terms.size(); ++t) {
    std::uint32_t degree = terms[t].size() == 1 ? 0 : ~0U;
    for (const VariableId v : terms[t]) degree = std::min(degree, degrees[v]);
    strengths_[t] = ridge > 0 ? ridge : default_strength(degree);
    if (main_ridge > 0 && terms[t].size() == 1) strengths_[t] = main_ridge;
  }
}

// The penalty is half of u' K u, where u is uniformly centred and K multiplies each term by its strength
// and by (identity - ones / levels) along each variable. This applies one term's part of K.
void GaussianPrior::weigh_term(TermId term, std::span<double> block) const {
  const TermSet& terms = *terms_;
  if (block.size() == 1) {
    block[0] *= strengths_[term] / static_cast<double>(1U << terms[term].size());
    return;
  }
  for (double& value : block) value *= strengths_[term];
  for_each_line(terms, term, 1, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId v) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < length; ++i) sum += block[first + i * stride];
    sum /= terms.levels(v);
    for (std::size_t i = 0; i < length; ++i) block[first + i * stride] -= sum;
  });
}

// Multiplies x by the curvature, and returns x' P x. If `reweighs`, first sets the weights at x.
double GaussianPrior::multiply(std::span<double> x, bool reweighs) {
  const TermSet& terms = *terms_;
  work_.assign(x.begin(), x.end());
  centre(terms, *uniform_, x);
  if (reweighs) centred_.assign(x.begin(), x.end());
  for (TermId t = 0; t < terms.size(); ++t) {
    const std::span<double> block = x.subspan(terms.offset(t), terms.parameter_count(t));
    weigh_term(t, block);
    if (reweighs) {
      const double square = std::inner_product(block.begin(), block.end(), &centred_[terms.offset(t)], 0.0);
      weights_[t] = tail_scale(block.size()) / (tail_scale(block.size()) + square);
    }
    for (double& value : block) value *= weights_[t];
  }
  uncentre_gradient(terms, *uniform_, x);
  return std::inner_product(work_.begin(), work_.end(), x.begin(), 0.0);
}

double GaussianPrior::apply(std::span<double> parameters) {
  const double square = multiply(parameters, has_heavy_tails_);
  if (!has_heavy_tails_) return square / 2;
  double penalty = 0;
  for (TermId t = 0; t < weights_.size(); ++t)
    penalty -= tail_scale(terms_->parameter_count(t)) / 2 * std::log(weights_[t]);
  return penalty;
}

// Along each variable, the inverse of (identity - ones / levels) is identity + ones.
void GaussianPrior::solve(std::span<double> gradient) const {
  const TermSet& terms = *terms_;
  centre_gradient(terms, *uniform_, gradient);
  for (TermId t = 0; t < terms.size(); ++t) {
    const std::span<double> block = gradient.subspan(terms.offset(t), terms.parameter_count(t));
    for (double& value : block) value /= strengths_[t];
    for_each_line(terms, t, 1, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
      double sum = 0;
      for (std::size_t i = 0; i < length; ++i) sum += block[first + i * stride];
      for (std::size_t i = 0; i < length; ++i) block[first + i * stride] += sum;
    });
  }
  uncentre(terms, *uniform_, gradient);
}

// Uniform centring adds to each of a term's parameters a share of those above it: the ones of larger terms
// that have its levels. Lists them in order, the term's own included.
void GaussianPrior::list_shares(TermId term) {
  const TermSet& terms = *terms_;
  const auto inner = terms[term];
  const VariableId rarest =
      std::ranges::min(inner, {}, [&](VariableId v) { return terms.containing(v).size(); });
  shares_.clear();
  for (const TermId larger : terms.containing(rarest)) {
    if (!std::ranges::includes(terms[larger], inner)) continue;
    const std::size_t first = shares_.size();
    shares_.push_back(
        {terms.offset(larger), 0,
         static_cast<double>(terms.cell_count(term)) / static_cast<double>(terms.cell_count(larger))});
    std::size_t stride = 1;
    for (std::size_t position = terms[larger].size(); position-- > 0;) {
      const VariableId v = terms[larger][position];
      const std::size_t known = shares_.size() - first;
      const bool is_inner = std::ranges::binary_search(inner, v);
      for (std::size_t i = first; i < first + known * (terms.levels(v) - 2); ++i)
        shares_.push_back(
            {shares_[i].parameter + known, shares_[i].centred + (is_inner ? stride : 0), shares_[i].size});
      if (is_inner) stride *= terms.levels(v) - 1;
    }
  }
}

void GaussianPrior::add_curvature(PaddedMatrix& matrix) {
  const TermSet& terms = *terms_;
  const std::size_t skipped = terms.parameter_count() - matrix.size();
  std::vector<std::size_t> ends;
  std::vector<double> line;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (strengths_[t] == 0) continue;
    list_shares(t);
    std::erase_if(shares_, [&](const Share& share) { return share.parameter < skipped; });
    ends.resize(shares_.size());
    line.resize(shares_.size());
    for (std::size_t s = shares_.size(); s-- > 0;) {
      shares_[s].parameter -= skipped;
      ends[s] =
          s + 1 < ends.size() && shares_[s + 1].parameter == shares_[s].parameter + 1 ? ends[s + 1] : s + 1;
    }
    for (std::size_t centred = 0; centred < terms.parameter_count(t); ++centred) {
      write_centring_column(terms, t, centred, work_);
      std::ranges::transform(shares_, line.begin(),
                             [&](const Share& share) { return share.size * work_[share.centred]; });
      for (std::size_t s = 0; s < shares_.size(); ++s) {
        if (shares_[s].centred != centred) continue;
        add_in_runs(shares_, ends, s, line, curvature(t) * shares_[s].size, matrix[shares_[s].parameter]);
      }
    }
  }
}

}  // namespace hopfit
