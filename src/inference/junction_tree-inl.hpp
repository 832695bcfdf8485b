// The two passes of sum-product inference, for any tile of patterns.
#if defined(HOPFIT_JUNCTION_TREE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_JUNCTION_TREE_INL
#undef HOPFIT_JUNCTION_TREE_INL
#else
#define HOPFIT_JUNCTION_TREE_INL
#endif

#include "inference/junction_tree.hpp"
#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

/// One block's view of an input.
template <class T>
struct MappedInput {
  Slots<T> cells;
  const std::uint32_t* map;

  HWY_INLINE MappedInput(const JunctionTree& tree, const JunctionTree::Input& input, Slots<T> table,
                         std::size_t block)
      : cells(table.from(tree.maps[input.outer_map + block])), map(tree.maps.data() + input.inner_map) {}
  HWY_INLINE std::uint32_t cell(std::size_t i) const { return map[i] & ~JunctionTree::kFirstVisit; }
  HWY_INLINE T operator[](std::size_t i) const { return cells[cell(i)]; }
  HWY_INLINE void add(std::size_t i, T value) const {
    cells.set(cell(i), (map[i] & JunctionTree::kFirstVisit) != 0 ? value : value + (*this)[i]);
  }
};

template <class T>
HWY_INLINE void multiply_block(const JunctionTree& tree, const JunctionTree::Node& node, Slots<T> slots,
                               std::size_t block) {
  const auto inputs = tree.inputs_of(node);
  const auto view = [&](std::size_t i) {
    return MappedInput<T>(tree, inputs[i], slots.from(inputs[i].values), block);
  };
  const std::size_t cells = node.block_cells;
  const Slots<T> table = slots.from(node.table + block * cells);
  const MappedInput<T> first = view(0);
  std::size_t next = 2 - inputs.size() % 2;
  if (next == 1) {
    for (std::size_t i = 0; i < cells; ++i) table.set(i, first[i]);
  } else {
    const MappedInput<T> second = view(1);
    for (std::size_t i = 0; i < cells; ++i) table.set(i, first[i] * second[i]);
  }
  for (; next < inputs.size(); next += 2) {
    const MappedInput<T> a = view(next);
    const MappedInput<T> b = view(next + 1);
    for (std::size_t i = 0; i < cells; ++i) table.set(i, table[i] * a[i] * b[i]);
  }
}

/// Divides a node's message by its largest cell, and returns that cell's logarithm.
template <class T>
HWY_INLINE T rescale_message(const JunctionTree::Node& node, Slots<T> slots) {
  const Slots<T> message = slots.from(node.message);
  T largest = message[0];
  for (std::size_t s = 1; s < node.separator_cells; ++s) largest = largest.max(message[s]);
  const T scale = node.separator_cells == 1 ? slots[node.inverse] : largest.inverse_or_zero();
  for (std::size_t s = 0; s < node.separator_cells; ++s) message.set(s, message[s] * scale);
  return largest.log();
}

/// The upward pass. Returns log Z.
template <class T>
HWY_INLINE T collect(const JunctionTree& tree, Slots<T> slots) {
  T log_z = T::all(0);
  for (const JunctionTree::Node& node : tree.nodes) {
    const std::size_t levels = node.levels;
    for (std::size_t block = 0, s = 0, cell = 0; block < node.blocks; ++block) {
      multiply_block(tree, node, slots, block);
      for (const std::size_t end = cell + node.block_cells; cell < end; cell += levels, ++s) {
        T sum = slots[node.table + cell];
        for (std::size_t x = 1; x < levels; ++x) sum = sum + slots[node.table + cell + x];
        slots.set(node.message + s, sum);
        slots.set(node.inverse + s, sum.inverse_or_zero());
      }
    }
    if (node.rescale) log_z = log_z + rescale_message(node, slots);
  }
  return log_z;
}

/// The downward pass, after collect(). Leaves each factor's marginals, which sum to `mass`.
template <class T>
HWY_INLINE void distribute(const JunctionTree& tree, Slots<T> slots, T mass) {
  slots.set(tree.nodes.back().message, mass);
  const Slots<T> belief = slots.from(tree.scratch);
  for (std::size_t n = tree.nodes.size(); n-- > 0;) {
    const JunctionTree::Node& node = tree.nodes[n];
    const std::size_t levels = node.levels;
    const std::size_t cells = node.block_cells;
    for (const JunctionTree::Input& input : tree.inputs_of(node)) {
      for (std::size_t i = 0; node.blocks > 1 && i < input.cells; ++i)
        slots.set(input.marginals + i, T::all(0));
    }
    for (std::size_t block = 0, s = 0; block < node.blocks; ++block) {
      const Slots<T> table = slots.from(node.table + block * cells);
      for (std::size_t i = 0; i < cells; ++s) {
        const T scale = slots[node.message + s] * slots[node.inverse + s];
        for (const std::size_t end = i + levels; i < end; ++i) belief.set(i, table[i] * scale);
      }
      for (const JunctionTree::Input& input : tree.inputs_of(node)) {
        const MappedInput<T> marginals(tree, input, slots.from(input.marginals), block);
        for (std::size_t i = 0; i < cells; ++i) marginals.add(i, belief[i]);
      }
    }
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
