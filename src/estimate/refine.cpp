#include "estimate/refine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "estimate/feature_moments.hpp"
#include "estimate/prior.hpp"
#include "estimate/starting_rows.hpp"
#include "inference/missing/draw_missing.hpp"
#include "inference/random.hpp"
#include "inference/thaw.hpp"
#include "model/graph.hpp"

namespace hopfit {
namespace {

constexpr int kSweepsPerStep = 5;
constexpr int kStepsPerImputation = 10;
constexpr int kStepsPerThaw = 50;  // before the ties are sought again

// The gradient's first term: the features' means in the data, with missing values drawn from the model.
class DataMeans {
 public:
  DataMeans(const TermSet& terms, const Dataset& data, const Weighting& weighting)
      : terms_(terms), weighting_(weighting), observed_(data.load_all()) {
    for (std::size_t v = 0; v < observed_.size(); ++v) has_missing_ |= observed_[v].has_missing;
    total_ =
        sum_common_rows(std::array{weighting.used.data()}, weighting.used.size(), weighting.weights_from(0));
  }

  void update(std::span<const double> parameters, std::uint64_t seed) {
    const bool first = means_.empty();
    if (!first && !has_missing_) return;
    completed_ = has_missing_ ? draw_missing(terms_, parameters, observed_, first ? nullptr : &completed_,
                                             first ? 20 : 3, seed)
                              : observed_;
    means_ = feature_sums(terms_, completed_, weighting_.weights_from(0));
    for (double& mean : means_) mean /= total_;
  }

  Columns block_of_rows(std::uint64_t seed) const {
    std::vector<VariableId> all(completed_.size());
    std::iota(all.begin(), all.end(), 0);
    const Dataset rows{{}, completed_.rows(), {}, std::make_shared<ColumnsInMemory>(completed_)};
    return starting_rows(rows, weighting_, all, seed);
  }

  const std::vector<double>& means() const { return means_; }
  double total() const { return total_; }

 private:
  const TermSet& terms_;
  const Weighting& weighting_;
  Columns observed_, completed_;
  std::vector<double> means_;
  double total_ = 0;
  bool has_missing_ = false;
};

class Refinement {
 public:
  Refinement(const TermSet& terms, std::span<const double> start, const Dataset& data,
             const Weighting& weighting, const Frequencies& frequencies, const RefineOptions& options)
      : terms_(terms),
        frequencies_(frequencies),
        options_(options),
        uniform_(uniform_frequencies(terms)),
        parameters_(start.begin(), start.end()),
        data_(terms, data, weighting),
        conditionals_(terms, start),
        chains_(conditionals_, ~options.seed, 0),
        start_(chains_) {
    if (options.prior) set_prior();
    data_.update(start, options.seed);
    const Columns rows = data_.block_of_rows(options.seed);
    start_.load(rows);
    chains_ = start_;
    choose_step_length(rows);
  }

  // A small model can afford more, which gets further and averages out more noise.
  int affordable_steps() const {
    return static_cast<int>(std::clamp(3e6 / conditionals_.sweep_cost(), 400.0, 2000.0));
  }

  const std::vector<double>& step(int number) {
    if (number % kStepsPerImputation == 0) data_.update(parameters_, random_bits(options_.seed, number));
    if (number % kStepsPerThaw == 1) thaw_ = Thaw(terms_, parameters_, start_);
    std::vector<double> change = gradient();
    centre_gradient(terms_, frequencies_, change);
    // Far from the data a feature's variance under the model is larger, by up to the gradient.
    for (std::size_t i = 0; i < change.size(); ++i)
      change[i] *= step_length_ / (variances_[i] + std::abs(change[i]));
    uncentre(terms_, frequencies_, change);
    for (std::size_t i = 0; i < change.size(); ++i) parameters_[i] += change[i];
    return parameters_;
  }

 private:
  void set_prior() {
    const Graph graph(terms_);
    std::vector<std::uint32_t> degrees(graph.size());
    for (VariableId v = 0; v < graph.size(); ++v) degrees[v] = static_cast<std::uint32_t>(graph.degree(v));
    prior_.assign(terms_, uniform_, 0, options_.ridge, degrees, options_.main_ridge);
  }

  void choose_step_length(const Columns& rows) {
    std::vector<double> scales = centred_variances(terms_, frequencies_, data_.means());
    double trace = 0;
    for (TermId term = 0; term < terms_.size(); ++term) {
      // A feature that is rarer than one chain gives a noisy gradient, and the prior adds its own curvature.
      const double floor = 1.0 / kBlockRows + (options_.prior ? prior_.strength(term) / data_.total() : 0);
      for (double& scale : std::span(scales).subspan(terms_.offset(term), terms_.parameter_count(term))) {
        trace += scale / (scale + floor);
        variances_.push_back(scale + floor);
        scale = 1 / std::sqrt(scale + floor);
      }
    }
    // In a sample of rows the top eigenvalue is too large by about the trace over their number.
    step_length_ = 1 / std::max(top_eigenvalue(terms_, frequencies_, scales, rows) - trace / kBlockRows, 4.0);
  }

  // Of the penalised log-likelihood per observation, in baseline coding.
  std::vector<double> gradient() {
    conditionals_ = FullConditionals(terms_, parameters_);
    chains_.sweep(kSweepsPerStep);
    thaw_.redraw(chains_);
    BlockColumns drawn(terms_.levels(), kBlockRows);
    chains_.store(drawn);
    std::vector<double> result = feature_sums(terms_, drawn.columns(), nullptr);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = data_.means()[i] - result[i] / kBlockRows;
    if (!options_.prior) return result;
    std::vector<double> pull = parameters_;
    prior_.apply(pull);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] -= pull[i] / data_.total();
    return result;
  }

  const TermSet& terms_;
  const Frequencies& frequencies_;
  RefineOptions options_;
  Frequencies uniform_;
  std::vector<double> parameters_, variances_;
  double step_length_ = 0;
  GaussianPrior prior_;
  DataMeans data_;
  FullConditionals conditionals_;
  GibbsChains chains_, start_;
  Thaw thaw_;
};

}  // namespace

std::vector<double> refine(const TermSet& terms, std::span<const double> start, const Dataset& data,
                           const Weighting& weighting, const Frequencies& frequencies,
                           const RefineOptions& options) {
  Refinement refinement(terms, start, data, weighting, frequencies, options);
  const int steps = refinement.affordable_steps();
  const int averaged = steps / 2;
  std::vector<double> mean(start.size());
  for (int number = 1; number <= steps; ++number) {
    const std::vector<double>& parameters = refinement.step(number);
    if (number <= steps - averaged) continue;
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += parameters[i] / averaged;
  }
  return mean;
}

}  // namespace hopfit
