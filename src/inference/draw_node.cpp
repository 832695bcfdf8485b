#include "inference/draw_node.hpp"

#include <algorithm>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "inference/random.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

// Each of a block's rows' cell in a table over `variables`.
std::array<std::uint32_t, kBlockRows> cells_of_rows(const Columns& columns,
                                                    std::span<const VariableId> variables,
                                                    std::size_t block) {
  std::array<std::uint32_t, kBlockRows> cells{};
  std::array<Level, kBlockRows> values{};
  std::array<const Word*, 16> planes{};
  for (const VariableId v : variables) {
    const Column column = columns[v];
    for (std::uint32_t b = 0; b < column.planes(); ++b) planes[b] = column.plane(b) + block * kBlockWords;
    planes_to_keys(Planes(planes.data(), column.planes()), kBlockWords, values.data());
    for (std::size_t row = 0; row < kBlockRows; ++row) cells[row] = cells[row] * column.levels + values[row];
  }
  return cells;
}

Level draw_level(std::span<const double> weights, double uniform) {
  return static_cast<Level>(weighted_choice(weights, uniform * std::reduce(weights.begin(), weights.end())));
}

// The same for many rows, from lines that hold their cumulative probabilities.
Level draw_from_cumulative(std::span<const double> line, double uniform) {
  if (line.size() == 2) return line[0] <= uniform ? 1 : 0;
  return static_cast<Level>(
      std::count_if(line.begin(), line.end() - 1, [&](double below) { return below <= uniform; }));
}

void accumulate_lines(std::vector<double>& table, std::uint32_t levels) {
  for (auto line = table.begin(); line != table.end(); line += levels) {
    const double total = std::max(*(std::partial_sum(line, line + levels, line) - 1), 1e-300);
    std::for_each(line, line + levels, [&](double& cell) { cell /= total; });
  }
}

// draw(cell of the separator, uniform number) gives a level.
template <class Draw>
void draw_variable(const JunctionTree::Node& node, std::span<const VariableId> separator, const Draw& draw,
                   std::uint64_t seed, BlockColumns& out) {
  const std::size_t blocks = block_count(out.columns().rows());
  const auto draw_block = [&](std::size_t block) {
    const auto lines = cells_of_rows(out.columns(), separator, block);
    std::array<Level, kBlockRows> drawn{};
    for (std::size_t row = 0; row < kBlockRows; ++row) {
      drawn[row] = draw(lines[row], random_uniform(seed, block * kBlockRows + row));
    }
    out.set(node.variable, block, drawn.data());
  };
  parallel_for(blocks, draw_block, Sharing::only_if(blocks >= 64, 8));
}

}  // namespace

void draw_node(const JunctionTree& tree, std::size_t n, std::span<double> slots, SlotScale scale,
               std::uint64_t seed, BlockColumns& out) {
  constexpr std::size_t kCostOfALoneLine = 8;  // in lines of a whole table
  const JunctionTree::Node& node = tree.nodes[n];
  const auto draw_by = [&](const auto& draw) { draw_variable(node, tree.separators[n], draw, seed, out); };
  if (node.separator_cells > kCostOfALoneLine * out.columns().rows()) {
    draw_by([&](std::uint32_t line, double uniform) {
      return draw_level(make_line(tree, node, slots, scale, line), uniform);
    });
  } else {
    std::vector<double> table;
    make_table(tree, node, slots, scale, table);
    accumulate_lines(table, node.levels);
    draw_by([&](std::size_t line, double uniform) {
      return draw_from_cumulative({&table[line * node.levels], node.levels}, uniform);
    });
  }
}

}  // namespace hopfit
