// The passes over a whole model's tree. A large tree's cost is its memory, so a node's table is made one
// block at a time whenever it is needed, and only the messages are kept.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>

#include "data/vector_width.hpp"
#include "inference/junction_tree.hpp"
#include "inference/score_kernels.hpp"
#include "machine/control.hpp"
#include "model/limits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/junction_tree_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

constexpr double kSmallestDivisor = std::numeric_limits<double>::min();

double add_exponentials(double a, double b) {
  const double larger = std::max(a, b);
  return larger == -HUGE_VAL ? larger : larger + std::log1p(std::exp(std::min(a, b) - larger));
}

// An input's cells in the order of a block's. A child's message mostly lies so already, and a small input
// mostly stays the same from block to block, so the arithmetic runs along plain arrays.
class AlignedInput {
 public:
  void assign(const JunctionTree& tree, const JunctionTree::Node& node, const JunctionTree::Input& input) {
    starts_ = &tree.maps[input.outer_map];
    map_ = std::span(tree.maps).subspan(input.inner_map, node.block_cells);
    is_in_order_ = node.blocks > 1 && std::ranges::equal(map_, std::views::iota(0U, node.block_cells));
    copy_.resize(map_.size());
    copied_ = kNone;
  }

  const double* read(const double* table, std::size_t block) {
    if (is_in_order_) return table + starts_[block];
    if (std::exchange(copied_, starts_[block]) == starts_[block]) return copy_.data();
    for (std::size_t i = 0; i < map_.size(); ++i) copy_[i] = table[place(i)];
    return copy_.data();
  }

  // The table is whole only after flush().
  void add(const double* __restrict values, double* table, std::size_t block) {
    if (!is_in_order_ && copied_ != starts_[block]) {
      flush(table);
      copied_ = starts_[block];
      std::copy_n(values, map_.size(), copy_.begin());
      return;
    }
    double* const sums = is_in_order_ ? table + starts_[block] : copy_.data();
    for (std::size_t i = 0; i < map_.size(); ++i) sums[i] += values[i];
  }

  void flush(double* table) const {
    for (std::size_t i = 0; copied_ != kNone && i < map_.size(); ++i) table[place(i)] += copy_[i];
  }

 private:
  static constexpr std::uint32_t kNone = ~0U;

  std::size_t place(std::size_t i) const { return copied_ + (map_[i] & ~JunctionTree::kFirstVisit); }

  const std::uint32_t* starts_ = nullptr;  // by block
  std::span<const std::uint32_t> map_;
  bool is_in_order_ = false;
  std::vector<double> copy_;
  std::uint32_t copied_ = kNone;  // its start
};

// One for each of a node's inputs, in memory that is reused.
std::span<AlignedInput> align_inputs(const JunctionTree& tree, const JunctionTree::Node& node,
                                     std::vector<AlignedInput>& memory) {
  const auto inputs = tree.inputs_of(node);
  memory.resize(std::max(memory.size(), inputs.size()));
  for (std::size_t i = 0; i < inputs.size(); ++i) memory[i].assign(tree, node, inputs[i]);
  return std::span(memory).first(inputs.size());
}

// Combines a node's inputs in one block. A node's blocks are asked for in order.
template <class Combine>
void combine_inputs(const JunctionTree& tree, const JunctionTree::Node& node, double* slots,
                    std::size_t block, double* out, Combine combine) {
  thread_local std::vector<AlignedInput> aligned;
  if (block % 64 == 0) check_cancelled();
  if (block == 0) align_inputs(tree, node, aligned);
  const auto inputs = tree.inputs_of(node);
  const double* so_far = aligned[0].read(slots + inputs[0].values, block);
  if (inputs.size() == 1) std::copy_n(so_far, node.block_cells, out);
  for (std::size_t i = 1; i < inputs.size(); ++i, so_far = out)
    std::transform(so_far, so_far + node.block_cells, aligned[i].read(slots + inputs[i].values, block), out,
                   combine);
}

// Calls visit(line, its first cell, levels) for each line of a block, in a form that vectorises for few
// levels.
template <class Visit>
void for_each_block_line(const JunctionTree::Node& node, double* block, const Visit& visit) {
  const auto visit_all = [&](auto levels) {
    for (std::size_t s = 0, lines = node.block_cells / levels; s < lines; ++s)
      visit(s, block + levels * s, levels);
  };
  if (node.levels == 2) return visit_all(std::integral_constant<std::size_t, 2>());
  if (node.levels == 3) return visit_all(std::integral_constant<std::size_t, 3>());
  if (node.levels == 4) return visit_all(std::integral_constant<std::size_t, 4>());
  visit_all(std::size_t{node.levels});
}

// One block of a node's table, in plain numbers, each line up to a factor of its own.
void make_block(const JunctionTree& tree, const JunctionTree::Node& node, double* slots, SlotScale scale,
                std::size_t block, double* out) {
  if (scale == SlotScale::kPlain) return combine_inputs(tree, node, slots, block, out, std::multiplies());
  combine_inputs(tree, node, slots, block, out, std::plus());
  for_each_block_line(node, out, [](std::size_t, double* line, std::size_t levels) {
    const double largest = std::max(*std::max_element(line, line + levels), -1e300);
    for (std::size_t l = 0; l < levels; ++l) line[l] = std::exp(line[l] - largest);
  });
}

template <class Combine, class Reduce>
void send_message(const JunctionTree& tree, const JunctionTree::Node& node, double* slots, Combine combine,
                  Reduce reduce) {
  double* const table = slots + tree.scratch;
  for (std::size_t block = 0; block < node.blocks; ++block) {
    double* const message = slots + node.message + block * (node.block_cells / node.levels);
    combine_inputs(tree, node, slots, block, table, combine);
    for_each_block_line(node, table, [&](std::size_t s, const double* line, std::size_t levels) {
      message[s] = std::accumulate(line + 1, line + levels, line[0], reduce);
    });
  }
}

// Returns the logarithm of the largest cell, which becomes 1.
double rescale_to_one(std::span<double> message) {
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (std::size_t s = 0; s < message.size(); ++s) largest = std::max(largest, message[s]);
  const double scale = 1 / std::max(largest, kSmallestDivisor);
  for (double& cell : message) cell *= scale;
  return std::log(largest);
}

// Turns the separator's marginal, in the node's message, into the marginals of its inputs. Those replace the
// children's messages, which are still needed, so they wait in `sums`.
void pass_marginals_down(const JunctionTree& tree, const JunctionTree::Node& node, double* slots,
                         SlotScale slot_scale, std::vector<double>& sums) {
  const auto inputs = tree.inputs_of(node);
  thread_local std::vector<AlignedInput> memory;
  const std::span<AlignedInput> marginals = align_inputs(tree, node, memory);
  sums.clear();
  for (const auto& input : inputs) sums.resize(sums.size() + input.cells);
  double* const table = slots + tree.scratch;
  for (std::size_t block = 0; block < node.blocks; ++block) {
    const double* const separator = slots + node.message + block * (node.block_cells / node.levels);
    make_block(tree, node, slots, slot_scale, block, table);
    for_each_block_line(node, table, [&](std::size_t s, double* line, std::size_t levels) {
      const double scale =
          separator[s] / std::max(std::accumulate(line + 1, line + levels, line[0]), kSmallestDivisor);
      for (std::size_t l = 0; l < levels; ++l) line[l] *= scale;
    });
    double* sum = sums.data();
    for (std::size_t i = 0; i < inputs.size(); sum += inputs[i++].cells) marginals[i].add(table, sum, block);
  }
  double* sum = sums.data();
  for (std::size_t i = 0; i < inputs.size(); sum += inputs[i++].cells) {
    marginals[i].flush(sum);
    std::copy_n(sum, inputs[i].cells, slots + inputs[i].marginals);
  }
}

}  // namespace

double propagate_up_kernel(const JunctionTree& tree, std::span<double> slots, SlotScale scale) {
  constexpr double kCellsWorthShowing = 1e8;
  double cells = 0;
  for (const JunctionTree::Node& node : tree.nodes) cells += node.cells();
  std::optional<Stage> stage;
  if (cells > kCellsWorthShowing) stage.emplace("exact inference", cells);
  double log_z = 0;
  for (const JunctionTree::Node& node : tree.nodes) {
    if (stage) stage->advance(node.cells());
    if (scale == SlotScale::kLogarithms) {
      send_message(tree, node, slots.data(), std::plus(), add_exponentials);
      log_z = slots[node.message];  // the root's comes last
    } else {
      send_message(tree, node, slots.data(), std::multiplies(), std::plus());
      if (node.rescale) log_z += rescale_to_one(slots.subspan(node.message, node.separator_cells));
    }
  }
  return log_z;
}

void propagate_down_kernel(const JunctionTree& tree, std::span<double> slots, SlotScale scale) {
  if (!tree.nodes.empty()) slots[tree.nodes.back().message] = 1;
  std::vector<double> sums;
  for (std::size_t n = tree.nodes.size(); n-- > 0;)
    pass_marginals_down(tree, tree.nodes[n], slots.data(), scale, sums);
}

void maximise_up_kernel(const JunctionTree& tree, std::span<double> slots) {
  for (const JunctionTree::Node& node : tree.nodes) {
    send_message(tree, node, slots.data(), std::plus(), [](double a, double b) { return std::max(a, b); });
  }
}

void make_table_kernel(const JunctionTree& tree, const JunctionTree::Node& node, std::span<double> slots,
                       SlotScale scale, std::vector<double>& table) {
  table.resize(node.cells());
  for (std::size_t block = 0; block < node.blocks; ++block) {
    make_block(tree, node, slots.data(), scale, block, &table[block * node.block_cells]);
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

double propagate_up(const JunctionTree& tree, std::span<double> slots, SlotScale scale) {
  return HOPFIT_KERNEL(propagate_up_kernel)(tree, slots, scale);
}

void propagate_down(const JunctionTree& tree, std::span<double> slots, SlotScale scale) {
  HOPFIT_KERNEL(propagate_down_kernel)(tree, slots, scale);
}

void maximise_up(const JunctionTree& tree, std::span<double> slots) {
  HOPFIT_KERNEL(maximise_up_kernel)(tree, slots);
}

void make_table(const JunctionTree& tree, const JunctionTree::Node& node, std::span<double> slots,
                SlotScale scale, std::vector<double>& table) {
  HOPFIT_KERNEL(make_table_kernel)(tree, node, slots, scale, table);
}

std::span<const double> make_line(const JunctionTree& tree, const JunctionTree::Node& node,
                                  std::span<const double> slots, SlotScale scale, std::uint32_t line) {
  thread_local std::array<double, kMaxLevels> storage;
  const std::span weights(storage.data(), node.levels);
  const bool plain = scale == SlotScale::kPlain;
  std::ranges::fill(weights, plain ? 1 : 0);
  for (const auto& input : tree.inputs_of(node)) {
    for (std::uint32_t level = 0; level < node.levels; ++level) {
      const double value = slots[input.values + tree.input_cell(node, input, line * node.levels + level)];
      weights[level] = plain ? weights[level] * value : weights[level] + value;
    }
  }
  if (!plain) exponentiate(weights, std::max(std::ranges::max(weights), -1e300));
  return weights;
}

}  // namespace hopfit
#endif
