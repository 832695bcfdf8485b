// The passes over a whole model's tree. A large tree's cost is its memory, so a node's table is made one
// block at a time whenever it is needed, and only the messages are kept.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "inference/junction_tree.hpp"
#include "inference/score_kernels.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

constexpr double kSmallestDivisor = std::numeric_limits<double>::min();

double add_exponentials(double a, double b) {
  const double larger = std::max(a, b);
  return larger == -HUGE_VAL ? larger : larger + std::log1p(std::exp(std::min(a, b) - larger));
}

// One block's cells of an input's table.
struct InputCells {
  InputCells(const JunctionTree& tree, const JunctionTree::Input& input, double* table, std::size_t block)
      : cells(table + tree.maps[input.outer_map + block]), map(&tree.maps[input.inner_map]) {}
  double& operator[](std::size_t i) const { return cells[map[i] & ~JunctionTree::kFirstVisit]; }

  double* cells;
  const std::uint32_t* map;
};

// Combines a node's inputs in one block, two at a time.
template <class Combine>
void combine_inputs(const JunctionTree& tree, const JunctionTree::Node& node, double* slots,
                    std::size_t block, double* __restrict out, Combine combine) {
  const auto inputs = tree.inputs_of(node);
  const auto view = [&](std::size_t i) {
    return InputCells(tree, inputs[i], slots + inputs[i].values, block);
  };
  const std::size_t cells = node.block_cells;
  const bool odd = inputs.size() % 2 == 1;
  const InputCells first = view(0);
  const InputCells second = view(odd ? 0 : 1);
  for (std::size_t i = 0; i < cells; ++i) out[i] = odd ? first[i] : combine(first[i], second[i]);
  for (std::size_t next = odd ? 1 : 2; next < inputs.size(); next += 2) {
    const InputCells a = view(next);
    const InputCells b = view(next + 1);
    for (std::size_t i = 0; i < cells; ++i) out[i] = combine(out[i], combine(a[i], b[i]));
  }
}

// Calls visit(line, its first cell, levels) for each line of a block,
// in a form that vectorises for two levels.
template <class Visit>
void for_each_block_line(const JunctionTree::Node& node, double* block, const Visit& visit) {
  const std::size_t levels = node.levels;
  const std::size_t lines = node.block_cells / levels;
  if (levels == 2) {
    for (std::size_t s = 0; s < lines; ++s) visit(s, block + 2 * s, 2);
  } else {
    for (std::size_t s = 0; s < lines; ++s) visit(s, block + levels * s, levels);
  }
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
    for (const auto& input : inputs) {
      const InputCells marginals(tree, input, std::exchange(sum, sum + input.cells), block);
      for (std::size_t i = 0, cells = node.block_cells; i < cells; ++i) marginals[i] += table[i];
    }
  }
  const double* sum = sums.data();
  for (const auto& input : inputs)
    std::copy_n(std::exchange(sum, sum + input.cells), input.cells, slots + input.marginals);
}

}  // namespace

double propagate_up(const JunctionTree& tree, std::span<double> slots, SlotScale scale) {
  double log_z = 0;
  for (const JunctionTree::Node& node : tree.nodes) {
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

void propagate_down(const JunctionTree& tree, std::span<double> slots, SlotScale scale) {
  if (!tree.nodes.empty()) slots[tree.nodes.back().message] = 1;
  std::vector<double> sums;
  for (std::size_t n = tree.nodes.size(); n-- > 0;)
    pass_marginals_down(tree, tree.nodes[n], slots.data(), scale, sums);
}

void maximise_up(const JunctionTree& tree, std::span<double> slots) {
  for (const JunctionTree::Node& node : tree.nodes) {
    send_message(tree, node, slots.data(), std::plus(), [](double a, double b) { return std::max(a, b); });
  }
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

void make_table(const JunctionTree& tree, const JunctionTree::Node& node, std::span<double> slots,
                SlotScale scale, std::vector<double>& table) {
  table.resize(node.cells());
  for (std::size_t block = 0; block < node.blocks; ++block) {
    make_block(tree, node, slots.data(), scale, block, &table[block * node.block_cells]);
  }
}

}  // namespace hopfit
