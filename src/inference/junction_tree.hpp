#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inference/elimination.hpp"
#include "model/ragged.hpp"

namespace hopfit {

/// The index of a table cell in a junction tree's memory. It holds one number for each pattern in a tile.
using Slot = std::uint32_t;

/// The plan of sum-product inference for a product of factors: one node for each variable summed out.
/// A complete graph makes it plain enumeration. It holds no numbers, so regions of one shape share it.
struct JunctionTree {
  static constexpr VariableId kNoVariable = ~VariableId{0};
  /// Marks the first entry of an inner map that reaches its cell.
  static constexpr std::uint32_t kFirstVisit = 1U << 31;
  static constexpr std::size_t kMaxInputs = 16;  ///< of one node

  /// A table over its scope, last variable fastest. The caller writes the values, none above 1.
  struct Factor {
    Slot values, marginals;
    std::uint32_t cells;
  };

  /// A factor, or a child's message. Cell i of the node's block b reads the input's cell
  /// maps[outer_map + b] + maps[inner_map + i], the mark aside.
  struct Input {
    Slot values, marginals;
    std::uint32_t cells;
    std::uint32_t inner_map, outer_map;
    bool is_factor;
    std::uint32_t source;  ///< the factor or node
  };

  /// A table over the separator and then the variable, which changes fastest. A node with kNoVariable only
  /// multiplies: it joins components, or takes part of a long product so that it can be rescaled.
  struct Node {
    VariableId variable;
    std::uint32_t levels;
    std::uint32_t separator_cells;
    std::uint32_t blocks, block_cells;
    Slot table;    ///< the product of the inputs
    Slot message;  ///< its sum over the variable; on the way down, the separator's marginal
    Slot inverse;  ///< one over that sum, or zero: table * inverse is p(variable | separator)
    bool rescale;  ///< the message is divided by its largest cell
    std::uint32_t first_input, end_input;

    std::uint32_t cells() const { return blocks * block_cells; }
  };

  /// A tree for whole models serves only the functions below. It has no slots for tables and inverses, and it
  /// multiplies a large node's small inputs together first. With kUpwardOnly it also reuses a message's slots
  /// once that has been read.
  enum class Use : std::uint8_t { kTiles, kWholeModel, kUpwardOnly };

  JunctionTree() = default;
  /// `elimination` must be complete, and come from these scopes, none of which is empty.
  JunctionTree(std::span<const std::uint32_t> levels, const Ragged<VariableId>& scopes,
               const Elimination& elimination, Use use = Use::kTiles);

  std::span<const Input> inputs_of(const Node& node) const {
    return {inputs.data() + node.first_input, inputs.data() + node.end_input};
  }
  std::uint32_t input_cell(const Node& node, const Input& input, std::uint32_t cell) const {
    return maps[input.outer_map + cell / node.block_cells] +
           (maps[input.inner_map + cell % node.block_cells] & ~kFirstVisit);
  }

  std::vector<Factor> factors;
  std::vector<Node> nodes;        ///< children before parents; the last is the root
  Ragged<VariableId> separators;  ///< of each node, in the order of its table's axes
  std::vector<Input> inputs;
  std::vector<std::uint32_t> maps;
  Slot scratch = 0;  ///< room for one block
  Slot slot_count = 0;
};

/// What the slots of factors' values and of messages hold. Logarithms are slower, but cannot underflow.
enum class SlotScale : std::uint8_t { kPlain, kLogarithms };

/// The upward pass on one set of factor values, with one number a slot. Returns log Z, where minus infinity
/// means that no state is possible.
double propagate_up(const JunctionTree& tree, std::span<double> slots, SlotScale scale);
/// After it: leaves each factor's marginal probabilities in its `marginals`, plain on either scale.
void propagate_down(const JunctionTree& tree, std::span<double> slots, SlotScale scale);
/// After propagate_up(): a node's table, whose lines are proportional to p(variable | separator).
void make_table(const JunctionTree& tree, const JunctionTree::Node& node, std::span<double> slots,
                SlotScale scale, std::vector<double>& table);
/// One of those lines, valid until this thread asks for another.
std::span<const double> make_line(const JunctionTree& tree, const JunctionTree::Node& node,
                                  std::span<const double> slots, SlotScale scale, std::uint32_t line);
/// The upward pass of max-sum, for slots that hold the factors' logarithms.
void maximise_up(const JunctionTree& tree, std::span<double> slots);

}  // namespace hopfit
