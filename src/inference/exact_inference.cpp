#include "inference/exact_inference.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "hopfit/error.hpp"
#include "inference/random.hpp"
#include "inference/row_block.hpp"

namespace hopfit {
namespace {

using Node = JunctionTree::Node;

// The log-weight of a node's cell, where the slots hold logarithms.
double sum_of_inputs(const JunctionTree& tree, const Node& node, std::span<const double> slots,
                     std::uint32_t cell) {
  double sum = 0;
  for (const auto& input : tree.inputs_of(node))
    sum += slots[input.values + tree.input_cell(node, input, cell)];
  return sum;
}

// The upward pass of max-sum.
void maximise_out(const JunctionTree& tree, const Node& node, std::span<double> slots) {
  std::vector<double> sums;
  double* message = &slots[node.message];
  for (std::uint32_t block = 0; block < node.blocks; ++block) {
    sums.assign(node.block_cells, 0);
    for (const auto& input : tree.inputs_of(node)) {
      const double* values = &slots[input.values + tree.maps[input.outer_map + block]];
      const std::uint32_t* map = &tree.maps[input.inner_map];
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[map[i] & ~JunctionTree::kFirstVisit];
    }
    for (auto line = sums.begin(); line != sums.end(); line += node.levels) {
      *message++ = *std::max_element(line, line + node.levels);
    }
  }
}

// Draws a block of rows from the root down, each variable given its separator.
void draw_down_the_tree(const JunctionTree& tree, std::span<const std::uint32_t> levels, const double* slots,
                        std::uint64_t seed, Level* state) {
  for (std::size_t n = tree.nodes.size(); n-- > 0;) {
    const Node& node = tree.nodes[n];
    if (node.variable == JunctionTree::kNoVariable) continue;
    std::array<std::uint32_t, kBlockRows> lines{};
    for (const VariableId v : tree.separators[n]) {
      const std::uint32_t count = levels[v];
      for (std::size_t row = 0; row < kBlockRows; ++row)
        lines[row] = lines[row] * count + state[v * kBlockRows + row];
    }
    const std::uint64_t stream = random_bits(seed, node.variable);
    for (std::size_t row = 0; row < kBlockRows; ++row) {
      const double* weights = slots + node.table + std::size_t{lines[row]} * node.levels;
      const double inverse = slots[node.inverse + lines[row]];
      const double uniform = random_uniform(stream, row);
      double below = 0;
      unsigned level = 0;
      for (std::uint32_t l = 0; l + 1 < node.levels; ++l)
        level += (below += weights[l]) * inverse <= uniform ? 1 : 0;
      state[node.variable * kBlockRows + row] = static_cast<Level>(level);
    }
  }
}

}  // namespace

// A tree's slots, with the factors' values in place.
class ExactInference::Memory {
 public:
  Memory(const Factors& factors, const JunctionTree& tree, bool as_logs)
      : size_(tree.slot_count),
        data_(std::make_unique_for_overwrite<double[]>(size_)),
        log_scale_(factors.log_constant) {
    ask_for_huge_pages();
    for (std::size_t f = 0; f < tree.factors.size(); ++f) {
      const double largest = std::max(std::ranges::max(factors.logs[f]), -1e300);
      std::ranges::transform(factors.logs[f], &data_[tree.factors[f].values],
                             [&](double log) { return as_logs ? log : std::exp(log - largest); });
      log_scale_ += largest;
    }
  }

  std::span<double> slots() const { return {data_.get(), size_}; }
  /// What was taken out of the values to bring them to at most 1.
  double log_scale() const { return log_scale_; }

 private:
  // With small pages, faulting a large tree in takes longer than the arithmetic.
  void ask_for_huge_pages() {
    constexpr std::size_t kHugePage = 2 << 20;
    void* start = data_.get();
    std::size_t bytes = size_ * sizeof(double);
    if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
  }

  std::size_t size_;
  std::unique_ptr<double[]> data_;
  double log_scale_;
};

Frequencies variable_marginals(const Factors& factors, const Ragged<double>& of_factors) {
  constexpr std::size_t kNoFactor = ~std::size_t{0};
  std::vector<std::size_t> home(factors.levels.size(), kNoFactor);
  for (std::size_t f = factors.scopes.size(); f-- > 0;) {
    for (const VariableId v : factors.scopes[f]) home[v] = f;
  }
  Frequencies marginals;
  std::vector<double> marginal;
  for (VariableId v = 0; v < home.size(); ++v) {
    marginal.assign(factors.levels[v], 0);
    if (home[v] == kNoFactor) {
      marginal[factors.fixed[v]] = 1;
    } else {
      std::size_t stride = 1;
      for (auto w = factors.scopes[home[v]].rbegin(); *w != v; ++w) stride *= factors.levels[*w];
      const auto table = of_factors[home[v]];
      for (std::size_t cell = 0; cell < table.size(); ++cell)
        marginal[cell / stride % marginal.size()] += table[cell];
    }
    marginals.push_back(marginal);
  }
  return marginals;
}

ExactInference::ExactInference(const Factors& factors, double max_cells)
    : factors_(&factors), elimination_(eliminate(factors.levels, factors.scopes, max_cells)) {
  if (fits()) tree_ = JunctionTree(factors.levels, factors.scopes, elimination_);
}

double ExactInference::log_z() const {
  const Memory memory(*factors_, tree_, false);
  return memory.log_scale() + propagate_up(tree_, memory.slots());
}

Beliefs ExactInference::beliefs() const {
  const Memory memory(*factors_, tree_, false);
  Beliefs beliefs;
  beliefs.log_z = memory.log_scale() + propagate(tree_, memory.slots());
  for (const auto& factor : tree_.factors)
    beliefs.of_factors.push_back(memory.slots().subspan(factor.marginals, factor.cells));
  beliefs.of_variables = variable_marginals(*factors_, beliefs.of_factors);
  return beliefs;
}

std::vector<Level> ExactInference::most_probable() const {
  const Memory memory(*factors_, tree_, true);
  for (const Node& node : tree_.nodes) maximise_out(tree_, node, memory.slots());
  std::vector<Level> state = factors_->fixed;
  for (std::size_t n = tree_.nodes.size(); n-- > 0;) {
    const Node& node = tree_.nodes[n];
    if (node.variable == JunctionTree::kNoVariable) continue;
    std::uint32_t line = 0;
    for (const VariableId v : tree_.separators[n]) line = line * factors_->levels[v] + state[v];
    std::vector<double> weights;
    for (std::uint32_t level = 0; level < node.levels; ++level) {
      weights.push_back(sum_of_inputs(tree_, node, memory.slots(), line * node.levels + level));
    }
    state[node.variable] = static_cast<Level>(std::ranges::max_element(weights) - weights.begin());
  }
  return state;
}

Columns ExactInference::sample(std::size_t rows, std::uint64_t seed) const {
  const Memory memory(*factors_, tree_, false);
  if (memory.log_scale() + propagate_up(tree_, memory.slots()) == -HUGE_VAL) {
    throw InputError("no state is possible under this model and evidence, so there is nothing to sample");
  }
  const auto& levels = factors_->levels;
  BlockColumns result(levels, rows);
#pragma omp parallel if (rows > kBlockRows)
  {
    std::vector<Level> state;
    for (const Level level : factors_->fixed) state.insert(state.end(), kBlockRows, level);
#pragma omp for schedule(static)
    for (std::size_t block = 0; block < block_count(rows); ++block) {
      draw_down_the_tree(tree_, levels, memory.slots().data(), random_bits(seed, block), state.data());
      for (VariableId v = 0; v < levels.size(); ++v) result.set(v, block, &state[v * kBlockRows]);
    }
  }
  return result.columns();
}

}  // namespace hopfit
