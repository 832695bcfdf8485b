#include "inference/exact_inference.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numeric>

#include "hopfit/error.hpp"
#include "inference/draw_node.hpp"
#include "inference/random.hpp"
#include "machine/control.hpp"
#include "machine/memory.hpp"

namespace hopfit {
namespace {

using Node = JunctionTree::Node;

void normalise_lines(std::vector<double>& table, std::uint32_t levels) {
  for (auto line = table.begin(); line != table.end(); line += levels) {
    const double scale = 1 / std::max(std::accumulate(line, line + levels, 0.0), 1e-300);
    std::for_each(line, line + levels, [&](double& cell) { cell *= scale; });
  }
}

}  // namespace

// A tree's slots.
class ExactInference::Memory {
 public:
  Memory(const Factors& factors, const JunctionTree& tree)
      : factors_(factors),
        tree_(tree),
        size_(tree.slot_count),
        data_(std::make_unique_for_overwrite<double[]>(size_)) {
    ask_for_huge_pages(data_.get(), size_ * sizeof(double));
  }

  std::span<double> slots() const { return {data_.get(), size_}; }
  SlotScale scale() const { return scale_; }

  /// Writes the factors' values, none above 1, and returns the logarithm of what that took out of them.
  double load(SlotScale scale) {
    scale_ = scale;
    double taken = factors_.log_constant;
    for (std::size_t f = 0; f < tree_.factors.size(); ++f) {
      const double largest = std::max(std::ranges::max(factors_.logs[f]), -1e300);
      std::ranges::transform(factors_.logs[f], &data_[tree_.factors[f].values], [&](double log) {
        return scale == SlotScale::kPlain ? std::exp(log - largest) : log - largest;
      });
      taken += largest;
    }
    return taken;
  }

  /// The upward pass; returns log Z. A cell that underflows may matter later, so then it runs again in logs.
  double sum_up() {
    const auto run = [&](SlotScale scale) {
      const double taken = load(scale);
      return taken + propagate_up(tree_, slots(), scale);
    };
    std::feclearexcept(FE_UNDERFLOW);
    const double log_z = run(SlotScale::kPlain);
    return std::fetestexcept(FE_UNDERFLOW) == 0 ? log_z : run(SlotScale::kLogarithms);
  }

 private:
  const Factors& factors_;
  const JunctionTree& tree_;
  std::size_t size_;
  std::unique_ptr<double[]> data_;
  SlotScale scale_ = SlotScale::kPlain;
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
  if (fits())
    tree_ = JunctionTree(factors.levels, factors.scopes, elimination_, JunctionTree::Use::kWholeModel);
}

double ExactInference::log_z() const {
  constexpr double kCellsWorthAPlan = 1e6;
  if (cells() < kCellsWorthAPlan) return Memory(*factors_, tree_).sum_up();
  const JunctionTree lean(factors_->levels, factors_->scopes, elimination_, JunctionTree::Use::kUpwardOnly);
  return Memory(*factors_, lean).sum_up();
}

CalibratedTree ExactInference::beliefs(bool with_nodes) const {
  Memory memory(*factors_, tree_);
  CalibratedTree beliefs;
  beliefs.log_z = memory.sum_up();
  const std::span<const Node> kept = with_nodes ? std::span(tree_.nodes) : std::span<const Node>();
  std::vector<double> table;
  for (const Node& node : kept) {
    make_table(tree_, node, memory.slots(), memory.scale(), table);
    normalise_lines(table, node.levels);
    beliefs.conditionals.push_back(table);
  }
  propagate_down(tree_, memory.slots(), memory.scale());
  for (const Node& node : kept)
    beliefs.separators.push_back(memory.slots().subspan(node.message, node.separator_cells));
  for (const auto& factor : tree_.factors)
    beliefs.of_factors.push_back(memory.slots().subspan(factor.marginals, factor.cells));
  beliefs.of_variables = variable_marginals(*factors_, beliefs.of_factors);
  return beliefs;
}

// Sets each variable to choose(it, the weights of its levels given those chosen so far).
template <class Choose>
std::vector<Level> ExactInference::trace_back(Memory& memory, const Choose& choose) const {
  std::vector<Level> state = factors_->fixed;
  for (std::size_t n = tree_.nodes.size(); n-- > 0;) {
    const Node& node = tree_.nodes[n];
    if (node.variable == JunctionTree::kNoVariable) continue;
    std::uint32_t line = 0;
    for (const VariableId v : tree_.separators[n]) line = line * factors_->levels[v] + state[v];
    state[node.variable] = static_cast<Level>(
        choose(node.variable, make_line(tree_, node, memory.slots(), memory.scale(), line)));
  }
  return state;
}

std::vector<Level> ExactInference::most_probable() const {
  Memory memory(*factors_, tree_);
  memory.load(SlotScale::kLogarithms);
  maximise_up(tree_, memory.slots());
  return trace_back(memory, [](VariableId, std::span<const double> weights) {
    return std::ranges::max_element(weights) - weights.begin();
  });
}

std::vector<Level> ExactInference::draw(std::uint64_t seed) const {
  Memory memory(*factors_, tree_);
  memory.sum_up();
  return trace_back(memory, [&](VariableId v, std::span<const double> weights) {
    return weighted_choice(weights, random_uniform(seed, v) * std::reduce(weights.begin(), weights.end()));
  });
}

ExactInference::DrawRows ExactInference::sampler(std::uint64_t seed) const {
  const auto memory = std::make_shared<Memory>(*factors_, tree_);
  if (memory->sum_up() == -HUGE_VAL) {
    throw InputError("no state is possible under this model and evidence, so there is nothing to sample");
  }
  return [this, memory, seed](std::size_t first, std::size_t rows) {
    return draw_rows(*memory, seed, first, rows);
  };
}

Columns ExactInference::draw_rows(const Memory& memory, std::uint64_t seed, std::size_t first,
                                  std::size_t rows) const {
  BlockColumns result(factors_->levels, rows);
  for (VariableId v = 0; v < factors_->fixed.size(); ++v) {
    if (factors_->fixed[v] == kMissingLevel) continue;
    const std::vector<Level> level(kBlockRows, factors_->fixed[v]);
    for (std::size_t block = 0; block < block_count(rows); ++block) result.set(v, block, level.data());
  }
  for (std::size_t n = tree_.nodes.size(); n-- > 0; check_cancelled()) {
    const VariableId v = tree_.nodes[n].variable;
    if (v != JunctionTree::kNoVariable)
      draw_node(tree_, n, memory.slots(), memory.scale(), stream_from(random_bits(seed, v), first), result);
  }
  return result.columns();
}

}  // namespace hopfit
