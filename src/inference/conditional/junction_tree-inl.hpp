// The two passes of sum-product inference, for any tile of patterns.
#if defined(HOPFIT_JUNCTION_TREE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_JUNCTION_TREE_INL
#undef HOPFIT_JUNCTION_TREE_INL
#else
#define HOPFIT_JUNCTION_TREE_INL
#endif

#include <algorithm>
#include <array>

#include "inference/conditional/conditional_plan.hpp"
#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

/// Stores cost most here. So a cell's product stays in registers, and a node's fixed inputs, which are the
/// same in every pattern, are multiplied together beforehand as plain numbers.
template <class T>
class TreePasses {
 public:
  static std::size_t memory_for(const ConditionalPlan& plan) {
    return whole_octets(plan.cells) * (T::kLanes + 1);
  }

  /// The fixed factors' values must be in their slots.
  TreePasses(const ConditionalPlan& plan, Slots<T> slots, double* memory)
      : plan_(plan),
        tree_(plan.tree),
        slots_(slots),
        fixed_(memory),
        totals_(memory + whole_octets(plan.cells)) {
    std::fill_n(fixed_, plan.cells, 1.0);
    std::fill_n(totals_, plan.has_fixed_inputs ? plan.cells * T::kLanes : 0, 0.0);
    for_each_fixed_cell([&](const Input& input, std::size_t input_cell, std::size_t cell) {
      fixed_[cell] *= *slots.at(input.values + input_cell);
    });
  }

  /// The upward pass. Returns log Z.
  HWY_INLINE T collect() const {
    const Slots<T> slots = slots_;
    const double* fixed = fixed_;
    T log_z = T::all(0);
    Views views;
    for (std::size_t n = 0; n < tree_.nodes.size(); ++n) {
      const Node& node = tree_.nodes[n];
      Slot cell = node.table;
      for (std::size_t block = 0, s = 0; block < node.blocks; ++block) {
        const auto inputs = view(node, plan_.varying_inputs[n], &Input::values, block, views);
        for (std::size_t i = 0; i < node.block_cells; ++s) {
          T sum = T::all(0);
          for (const std::size_t end = i + node.levels; i < end; ++i) {
            T product = T::all(*fixed++);
            for (const View& input : inputs)
              product = product * input.cells[input.map[i] & ~JunctionTree::kFirstVisit];
            slots.set(cell++, product);
            sum = sum + product;
          }
          slots.set(node.message + s, sum);
          slots.set(node.inverse + s, sum.inverse_or_zero());
        }
      }
      if (node.rescale) log_z = log_z + rescale_message(node);
    }
    return log_z;
  }

  /// The downward pass, after collect(). Leaves each factor's marginals, which sum to `mass`. Without
  /// `by_pattern`, those of the fixed factors are only added up, for total_fixed_marginals().
  HWY_INLINE void distribute(T mass, bool by_pattern) const {
    const Slots<T> slots = slots_;
    slots.set(tree_.nodes.back().message, mass);
    Views views;
    for (std::size_t n = tree_.nodes.size(), first_cell = plan_.cells; n-- > 0;) {
      const Node& node = tree_.nodes[n];
      const std::size_t all = tree_.inputs_of(node).size();
      const std::size_t written = by_pattern ? all : plan_.varying_inputs[n];
      for (const Input& input : tree_.inputs_of(node).first(node.blocks > 1 ? written : 0))
        std::fill_n(slots.at(input.marginals), input.cells * T::kWidth, 0.0);
      first_cell -= node.cells();
      for (std::size_t block = 0, s = 0, cell = 0; block < node.blocks; ++block) {
        const auto inputs = view(node, written, &Input::marginals, block, views);
        for (std::size_t i = 0; i < node.block_cells; ++s) {
          const T scale = slots[node.message + s] * slots[node.inverse + s];
          for (const std::size_t end = i + node.levels; i < end; ++i, ++cell) {
            const T belief = slots[node.table + cell] * scale;
            for (const View& input : inputs) input.add(i, belief);
            if (written < all) Lanes{{belief.sum()}}.add_to(totals_ + (first_cell + cell) * T::kLanes);
          }
        }
      }
    }
  }

  /// Writes each fixed factor's marginals, summed over all tiles, to the first number of their slots.
  void total_fixed_marginals() const {
    for_each_fixed_cell([&](const Input& input, std::size_t input_cell, std::size_t) {
      *slots_.at(input.marginals + input_cell) = 0;
    });
    for_each_fixed_cell([&](const Input& input, std::size_t input_cell, std::size_t cell) {
      *slots_.at(input.marginals + input_cell) += Lanes::load(totals_ + cell * T::kLanes).total();
    });
  }

 private:
  using Node = JunctionTree::Node;
  using Input = JunctionTree::Input;
  using Lanes = Tile<T::kLanes, 1>;

  // One block's view of an input.
  struct View {
    Slots<T> cells;
    const std::uint32_t* map;

    HWY_INLINE void add(std::size_t i, T value) const {
      const std::uint32_t cell = map[i] & ~JunctionTree::kFirstVisit;
      cells.set(cell, cell != map[i] ? value : value + cells[cell]);
    }
  };
  using Views = std::array<View, JunctionTree::kMaxInputs>;

  HWY_INLINE std::span<const View> view(const Node& node, std::size_t count, Slot Input::*table,
                                        std::size_t block, Views& views) const {
    for (std::size_t k = 0; k < count; ++k) {
      const Input& input = tree_.inputs[node.first_input + k];
      views[k] = {slots_.from(input.*table + tree_.maps[input.outer_map + block]),
                  &tree_.maps[input.inner_map]};
    }
    return {views.data(), count};
  }

  // Calls visit(fixed input, its cell, the cell among all nodes').
  template <class Visit>
  HWY_INLINE void for_each_fixed_cell(const Visit& visit) const {
    for (std::size_t n = 0, first = 0; plan_.has_fixed_inputs && n < tree_.nodes.size();
         first += tree_.nodes[n++].cells()) {
      const Node& node = tree_.nodes[n];
      for (const Input& input : tree_.inputs_of(node).subspan(plan_.varying_inputs[n])) {
        for (std::size_t block = 0, cell = first; block < node.blocks; ++block) {
          for (std::size_t i = 0; i < node.block_cells; ++i)
            visit(input,
                  tree_.maps[input.outer_map + block] +
                      (tree_.maps[input.inner_map + i] & ~JunctionTree::kFirstVisit),
                  cell++);
        }
      }
    }
  }

  // Divides a node's message by its largest cell, and returns that cell's logarithm.
  HWY_INLINE T rescale_message(const Node& node) const {
    const Slots<T> message = slots_.from(node.message);
    T largest = message[0];
    for (std::size_t s = 1; s < node.separator_cells; ++s) largest = largest.max(message[s]);
    const T scale = node.separator_cells == 1 ? slots_[node.inverse] : largest.inverse_or_zero();
    for (std::size_t s = 0; s < node.separator_cells; ++s) message.set(s, message[s] * scale);
    return largest.log();
  }

  const ConditionalPlan& plan_;
  const JunctionTree& tree_;
  Slots<T> slots_;
  double *fixed_, *totals_;  // by cell: the product of the fixed inputs, and a vector of the beliefs' sums
};

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
