#include "inference/junction_tree.hpp"

#include <algorithm>
#include <map>

#include "hopfit/error.hpp"

namespace hopfit {
namespace {

// Inputs are at most 1, so only underflow threatens. With these limits a product spans at most about
// 24 factors between rescalings, which leaves each a range of e^-30.
constexpr std::size_t kMaxInputs = JunctionTree::kMaxInputs;
constexpr std::size_t kFactorsBeforeRescaling = 8;
// Index maps are split into a block's part and a part within blocks, which keeps them small.
constexpr std::size_t kBlockCells = 512;

// A table that waits to be multiplied into a node.
struct PendingInput {
  std::vector<VariableId> axes;
  JunctionTree::Input input;
  std::size_t unscaled_factors;
};

class TreeBuilder {
 public:
  TreeBuilder(JunctionTree& tree, std::span<const std::uint32_t> levels, JunctionTree::Use use)
      : tree_(tree),
        levels_(levels),
        for_tiles_(use == JunctionTree::Use::kTiles),
        recycles_(use == JunctionTree::Use::kUpwardOnly) {}

  Slot reserve(std::size_t cells) {
    if (tree_.slot_count + cells >= JunctionTree::kFirstVisit) {
      throw InputError("the junction tree needs over 2^31 numbers; use a local or approximate method");
    }
    tree_.slot_count += cells;
    return tree_.slot_count - cells;
  }

  PendingInput add_factor(std::span<const VariableId> scope) {
    const std::uint32_t cells = cell_count(scope);
    const auto index = static_cast<std::uint32_t>(tree_.factors.size());
    const auto& factor =
        tree_.factors.emplace_back(JunctionTree::Factor{reserve(cells), reserve(cells), cells});
    return {{scope.begin(), scope.end()}, {factor.values, factor.marginals, cells, 0, 0, true, index}, 1};
  }

  // Sums `variable` out of the product of `inputs`, and returns the message.
  PendingInput add_step(VariableId variable, const std::vector<VariableId>& separator,
                        std::vector<PendingInput> inputs) {
    std::ranges::stable_sort(inputs, {}, [](const PendingInput& pending) { return pending.input.cells; });
    std::span<PendingInput> rest = inputs;
    const std::size_t cells = for_tiles_ || separator.empty() ? 0 : cell_count(separator) * levels_[variable];
    for (std::size_t count = 0; (count = inputs_to_combine(rest, cells)) > 1;) {
      const auto part = rest.first(count);
      part.back() = add_node(JunctionTree::kNoVariable, axes_of(part), part);
      rest = rest.subspan(count - 1);
      // The product goes last, so that the next group starts afresh.
      if (count < kMaxInputs) std::ranges::rotate(rest, rest.begin() + 1);
    }
    return add_node(variable, separator, rest);
  }

 private:
  std::uint32_t cell_count(std::span<const VariableId> axes) const {
    std::size_t cells = 1;
    for (const VariableId v : axes) cells *= levels_[v];
    return static_cast<std::uint32_t>(cells);
  }

  // How many of the first inputs to multiply apart from a node: too many for it, or far smaller than it.
  std::size_t inputs_to_combine(std::span<const PendingInput> inputs, std::size_t node_cells) const {
    if (inputs.size() > kMaxInputs) return kMaxInputs;
    std::size_t count = 0;
    while (node_cells > kBlockCells && count < inputs.size() &&
           cell_count(axes_of(inputs.first(count + 1))) <= node_cells / 8)
      ++count;
    return count;
  }

  static std::vector<VariableId> axes_of(std::span<const PendingInput> inputs) {
    std::vector<VariableId> axes;
    for (const PendingInput& pending : inputs) {
      for (const VariableId v : pending.axes) {
        if (std::ranges::find(axes, v) == axes.end()) axes.push_back(v);
      }
    }
    return axes;
  }

  // Appends, for each cell of a table over `axes`, its part of the index into a table over `target`.
  std::uint32_t add_map(std::span<const VariableId> axes, std::span<const VariableId> target,
                        bool mark_first) {
    const auto start = static_cast<std::uint32_t>(tree_.maps.size());
    tree_.maps.push_back(mark_first ? JunctionTree::kFirstVisit : 0);
    for (std::size_t axis = axes.size(); axis-- > 0;) {
      const auto found = std::ranges::find(target, axes[axis]);
      const std::uint32_t stride = found == target.end() ? 0 : cell_count({found + 1, target.end()});
      const std::uint32_t keep = stride == 0 ? ~JunctionTree::kFirstVisit : ~0U;
      const std::size_t end = tree_.maps.size();
      for (std::uint32_t level = 1; level < levels_[axes[axis]]; ++level) {
        for (std::size_t i = start; i < end; ++i)
          tree_.maps.push_back((tree_.maps[i] + level * stride) & keep);
      }
    }
    return start;
  }

  PendingInput add_node(VariableId variable, const std::vector<VariableId>& separator,
                        std::span<const PendingInput> inputs) {
    std::vector<VariableId> axes = separator;
    if (variable != JunctionTree::kNoVariable) axes.push_back(variable);
    std::size_t split = separator.size();
    while (split > 0 && cell_count(std::span(axes).subspan(split - 1)) <= kBlockCells) --split;
    const auto outer = std::span(axes).first(split);
    const auto inner = std::span(axes).subspan(split);

    JunctionTree::Node node{};
    node.variable = variable;
    node.levels = variable == JunctionTree::kNoVariable ? 1 : levels_[variable];
    node.separator_cells = cell_count(separator);
    node.blocks = cell_count(outer);
    node.block_cells = cell_count(inner);
    node.table = reserve(for_tiles_ ? node.cells() : 0);
    const auto spare = spares_.extract(node.separator_cells);
    node.message = spare ? spare.mapped() : reserve(node.separator_cells);
    node.inverse = reserve(for_tiles_ ? node.separator_cells : 0);
    node.first_input = static_cast<std::uint32_t>(tree_.inputs.size());
    std::size_t unscaled = 0;
    for (const PendingInput& pending : inputs) {
      auto& input = tree_.inputs.emplace_back(pending.input);
      input.inner_map = add_map(inner, pending.axes, node.blocks == 1);
      input.outer_map = add_map(outer, pending.axes, false);
      if (recycles_ && !input.is_factor) spares_.emplace(input.cells, input.values);
      unscaled += pending.unscaled_factors;
    }
    node.end_input = static_cast<std::uint32_t>(tree_.inputs.size());
    node.rescale = separator.empty() || unscaled >= kFactorsBeforeRescaling;
    const auto index = static_cast<std::uint32_t>(tree_.nodes.size());
    tree_.nodes.push_back(node);
    tree_.separators.push_back(separator);
    return {separator,
            {node.message, node.message, node.separator_cells, 0, 0, false, index},
            node.rescale ? 1 : unscaled};
  }

  JunctionTree& tree_;
  std::span<const std::uint32_t> levels_;
  bool for_tiles_, recycles_;
  std::multimap<std::uint32_t, Slot> spares_;  // by cells
};

}  // namespace

JunctionTree::JunctionTree(std::span<const std::uint32_t> levels, const Ragged<VariableId>& scopes,
                           const Elimination& elimination, Use use) {
  const std::size_t steps = elimination.order.size();
  std::vector<std::size_t> step_of(levels.size());
  for (std::size_t step = 0; step < steps; ++step) step_of[elimination.order[step]] = step;

  // A table waits for the first of its variables to go; the last list takes the components' totals.
  std::vector<std::vector<PendingInput>> waiting(steps + 1);
  const auto file = [&](PendingInput pending) {
    std::size_t first = steps;
    for (const VariableId v : pending.axes) first = std::min(first, step_of[v]);
    waiting[first].push_back(std::move(pending));
  };
  TreeBuilder builder(*this, levels, use);
  for (std::size_t f = 0; f < scopes.size(); ++f) file(builder.add_factor(scopes[f]));
  for (std::size_t step = 0; step < steps; ++step) {
    // With the next variable to go fastest, a parent reads its child's message in order.
    std::vector<VariableId> separator(elimination.separators[step].begin(),
                                      elimination.separators[step].end());
    std::ranges::sort(separator, std::greater(), [&](VariableId v) { return step_of[v]; });
    file(builder.add_step(elimination.order[step], separator, std::move(waiting[step])));
  }
  if (waiting[steps].size() > 1) builder.add_step(kNoVariable, {}, std::move(waiting[steps]));

  std::uint32_t largest_block = 0;
  for (const Node& node : nodes) largest_block = std::max(largest_block, node.block_cells);
  scratch = builder.reserve(largest_block);
}

}  // namespace hopfit
