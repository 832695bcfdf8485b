#include "region/partition.hpp"

#include <algorithm>
#include <numeric>

namespace hopfit {

// The cost of a star of the vertex and its neighbours, or of the vertex alone, as if the model were pairwise.
std::vector<double> rough_costs(const RegionRules& rules) {
  const Graph& graph = rules.graph;
  const auto free_levels = [&](VariableId v) { return rules.terms.levels(v) - 1.0; };
  const auto active = [&](VariableId v) {
    return free_levels(v) * (static_cast<double>(graph.degree(v)) + 1);
  };
  std::vector<double> own_parameters(graph.size());
  std::vector<double> neighbour_patterns(graph.size(), 1);
  for (VariableId v = 0; v < graph.size(); ++v) {
    own_parameters[v] = static_cast<double>(rules.terms.parameters_with(v));
    for (const VariableId w : graph.neighbours(v)) neighbour_patterns[v] *= rules.terms.levels(w);
  }
  const auto cost = [&](RegionSize size) {
    size.patterns = std::min(size.patterns, rules.observations);
    return size.fit_cost() + counting_cost(rules.observations);
  };
  std::vector<double> costs(graph.size());
  for (VariableId v = 0; v < graph.size(); ++v) {
    if (free_levels(v) == 0) continue;
    RegionSize size{
        1, 1, free_levels(v), own_parameters[v], active(v), free_levels(v) + 1, neighbour_patterns[v]};
    costs[v] = cost(size);
    if (rules.hops < 2) continue;
    size.patterns = 1;
    double local_patterns = 0;
    for (const VariableId w : graph.neighbours(v)) {
      size.interior += 1;
      size.factors += 2;
      size.features += free_levels(w) * (free_levels(v) + 1);
      size.parameters += own_parameters[w] - free_levels(v) * free_levels(w);
      size.active += active(w);
      size.cells += (free_levels(v) + 1) * (free_levels(w) + 1);
      size.patterns *= neighbour_patterns[w] / rules.terms.levels(v);
      local_patterns += neighbour_patterns[w] / rules.terms.levels(v);
    }
    const double allowed = std::min(cost(size), rules.allowance(v));
    // Tabulating the arms saves about three quarters, where they have few patterns of their own.
    const double share =
        std::min(1.0, 0.25 + 2 * local_patterns / std::min(size.patterns, rules.observations));
    costs[v] = std::max(costs[v], share * allowed);
  }
  return costs;
}

namespace {

// Each batch costs two messages and the columns of its border. So it is a few milliseconds of work, or more
// where the columns are long or thousands of batches remain, but never too few to share or too many to track.
double batch_cost(double total, double observations) {
  constexpr double kLeast = 5e8;
  const double wanted =
      std::max(std::clamp(total / 4096, kLeast, 16 * kLeast), 16 * counting_cost(observations));
  return std::clamp(wanted, total / 32768, total / 32);
}

// How many times too high its rough cost is. Binary stars of one shape, as on a lattice, share their plan and
// are fitted eight at a time.
double overrating(const RegionRules& rules, VariableId v) {
  constexpr std::size_t kMostArms = 4;
  constexpr double kIfComplete = 8, kWithGaps = 2;
  const auto arms = rules.graph.neighbours(v);
  const auto is_alike = [&](VariableId w) {
    return rules.terms.levels(w) == 2 && rules.graph.degree(w) == arms.size();
  };
  if (rules.hops != 2 || arms.size() > kMostArms || !is_alike(v) || !std::ranges::all_of(arms, is_alike))
    return 1;
  const auto has_missing = [&](VariableId w) -> bool { return rules.has_missing[w]; };
  return has_missing(v) || std::ranges::any_of(arms, has_missing) ? kWithGaps : kIfComplete;
}

class Partitioner {
 public:
  explicit Partitioner(const RegionRules& rules) : rules_(rules), costs_(rough_costs(rules)) {
    for (VariableId v = 0; v < costs_.size(); ++v) costs_[v] /= overrating(rules, v);
    left_ = total_ = std::accumulate(costs_.begin(), costs_.end(), 0.0);
    target_ = batch_cost(total_, rules.observations);
    for (const double cost : costs_) placed_.push_back(cost == 0);
  }

  Partition run() {
    result_.batches.reserve(0, costs_.size());
    if (rules_.hops > 0) place_whole_components();
    for (VariableId v = 0; v < placed_.size(); ++v) {
      if (!placed_[v]) grow_patch(v);
    }
    if (open_cost_ > 0) close_batch();
    return std::move(result_);
  }

 private:
  // A lone costly vertex would need all its region's columns to itself, so a large model's go in eights.
  bool is_full() const {
    return open_cost_ * shrinking_ >= target_ &&
           open_size_ * shrinking_ >= std::min<std::size_t>(8, costs_.size() / 512);
  }

  // The last of many batches are smaller, so that many workers end together.
  void taper() {
    constexpr double kManyBatches = 128;
    if (total_ >= kManyBatches * target_) shrinking_ = left_ < total_ / 16 ? 4 : left_ < total_ / 6 ? 2 : 1;
  }

  void place(VariableId v) {
    placed_[v] = true;
    ++open_size_;
    result_.batches.add(v);
    open_cost_ += costs_[v];
  }

  void close_batch() {
    result_.batches.end_list();
    result_.costs.push_back(open_cost_);
    left_ -= open_cost_;
    taper();
    open_cost_ = 0;
    open_size_ = 0;
  }

  void place_whole_components() {
    const Ragged<VariableId> components = rules_.graph.components();
    RegionChooser chooser(rules_);
    std::vector<VariableId> owners;
    for (std::size_t c = 0; c < components.size(); ++c) {
      const std::size_t size = components[c].size();
      if (size < 2 || size > kMaxInformationSize) continue;
      owners.clear();
      std::ranges::copy_if(components[c], std::back_inserter(owners),
                           [&](VariableId v) { return chooser.reaches_all(v, size); });
      if (owners.empty() || !chooser.choose(owners[0]).buffer.empty()) continue;
      for (const VariableId v : owners) place(v);
      if (is_full()) close_batch();
    }
  }

  // Adds vertices breadth first, so that the batch's regions overlap and need few columns.
  void grow_patch(VariableId seed) {
    queue_.assign(1, seed);
    place(seed);
    for (std::size_t next = 0; next < queue_.size() && !is_full(); ++next) {
      for (const VariableId w : rules_.graph.neighbours(queue_[next])) {
        if (is_full()) break;
        if (placed_[w]) continue;
        place(w);
        queue_.push_back(w);
      }
    }
    if (is_full()) close_batch();
  }

  const RegionRules& rules_;
  std::vector<double> costs_;
  std::vector<bool> placed_;
  std::vector<VariableId> queue_;
  double total_ = 0, left_ = 0, target_ = 0, open_cost_ = 0;
  unsigned shrinking_ = 1;
  std::size_t open_size_ = 0;
  Partition result_;
};

}  // namespace

Partition partition_vertices(const RegionRules& rules) { return Partitioner(rules).run(); }

}  // namespace hopfit
