#include "inference/conditional/covariance_tape.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace hopfit {
namespace {

using Product = CovarianceTape::Product;
constexpr Slot kZeroSlot = ~Slot{0};

// A feature's expectation given each cell of some table; cells where it is zero are left out.
struct Expectation {
  std::uint32_t band, feature;
  std::vector<std::pair<std::uint32_t, Slot>> cells;
};

class TapeWriter {
 public:
  TapeWriter(const ConditionalPlan& plan, CovarianceTape& tape)
      : plan_(plan), tape_(tape), carried_(plan.tree.nodes.size()) {
    tape_.bands.resize(1);
    for (std::size_t f = 0; f < plan_.factors.size(); ++f) place_in_band(f);
  }

  Ragged<Product> write_entries(std::size_t entry_count) {
    for (std::uint32_t band = 0; band < tape_.bands.size(); ++band) {
      for (std::uint32_t f = 0; f < tape_.bands[band].features(); ++f) {
        terms_.push_back(
            {entry_of({band, f, {}}, {band, f, {}}), {tape_.bands[band].totals[f], plan_.one()}});
      }
    }
    for (std::size_t n = 0; n < plan_.tree.nodes.size(); ++n) write_node(n);
    return Ragged<Product>::grouped(entry_count, [&](const auto& add) {
      for (const auto& [entry, product] : terms_) add(entry, product);
    });
  }

 private:
  // An input of the node at hand.
  struct Source {
    std::vector<Expectation> features;
    std::vector<std::uint32_t> cell_of;  // by the node's cell
    Ragged<std::uint32_t> node_cells;    // by the input's cell
  };

  Slot sum_of(std::span<const Product> products) {
    if (products.empty()) return kZeroSlot;
    if (products.size() == 1) return product_of(products[0].left, products[0].right);
    tape_.lines.push_back(products);
    return tape_.line_slot(tape_.lines.size() - 1);
  }

  Slot product_of(Slot left, Slot right) {
    if (left == plan_.one() || right == plan_.one()) return left == plan_.one() ? right : left;
    const auto [found, added] =
        known_products_.try_emplace(std::uint64_t{left} << 32 | right, tape_.line_slot(tape_.lines.size()));
    if (added) tape_.lines.push_back({{left, right}});
    return found->second;
  }

  // Band 0 gathers the factors that have no covariate but the constant.
  void place_in_band(std::size_t index) {
    const ConditionalPlan::Factor& factor = plan_.factors[index];
    const bool constant = factor.covariates.size() == 1;
    CovarianceTape::Band& band = constant ? tape_.bands[0] : tape_.bands.emplace_back();
    places_.emplace_back(&band - tape_.bands.data(), band.features());
    band.covariates = factor.covariates;
    band.group_ends = factor.group_ends;
    band.first_group = factor.first_group;
    band.parameters.insert(band.parameters.end(), factor.parameters.begin(), factor.parameters.end());
    for (const std::uint32_t cell : factor.feature_cells) {
      band.feature_cells.push_back(cell);
      band.totals.push_back(plan_.tree.factors[index].marginals + cell);
      band.minus_means.push_back(product_of(band.totals.back(), tape_.minus_inverse_count));
    }
  }

  std::size_t entry_of(const Expectation& a, const Expectation& b) const {
    if (std::pair(a.band, a.feature) < std::pair(b.band, b.feature)) return entry_of(b, a);
    const auto& block = tape_.blocks[std::size_t{a.band} * (a.band + 1) / 2 + b.band];
    const std::size_t row =
        block.diagonal() ? a.feature * (a.feature + 1) / 2 : a.feature * tape_.bands[b.band].features();
    return block.first_entry + row + b.feature;
  }

  Source source_of(const JunctionTree::Node& node, const JunctionTree::Input& input) {
    Source source;
    if (!input.is_factor) source.features = std::move(carried_[input.source]);
    for (std::uint32_t f = 0; input.is_factor && f < plan_.factors[input.source].features(); ++f) {
      const auto [band, first] = places_[input.source];
      source.features.push_back(
          {band, first + f, {{plan_.factors[input.source].feature_cells[f], plan_.one()}}});
    }
    for (std::uint32_t c = 0; c < node.cells(); ++c)
      source.cell_of.push_back(plan_.tree.input_cell(node, input, c));
    source.node_cells = Ragged<std::uint32_t>::grouped(input.cells, [&](const auto& add) {
      for (std::uint32_t c = 0; c < node.cells(); ++c) add(source.cell_of[c], c);
    });
    return source;
  }

  // Sets projected_[y] to the sum of weight(cell) * E[feature | cell]
  // over the node's cells with target(cell) = y.
  template <class Weight, class Target>
  void project(const Source& source, const Expectation& feature, const std::vector<bool>& wanted,
               const Weight& weight, const Target& target) {
    const std::size_t size = wanted.size();
    if (partial_.size() < size) partial_.resize(size);
    for (const auto& [input_cell, slot] : feature.cells) {
      for (const std::uint32_t cell : source.node_cells[input_cell]) {
        if (wanted[target(cell)]) partial_[target(cell)].push_back({weight(cell), slot});
      }
    }
    projected_.resize(size);
    for (std::size_t y = 0; y < size; ++y) {
      projected_[y] = sum_of(partial_[y]);
      partial_[y].clear();
    }
  }

  Slot conditional(const JunctionTree::Node& node, std::uint32_t cell) {
    return node.levels == 1 ? plan_.one() : product_of(node.table + cell, node.inverse + cell / node.levels);
  }

  void write_pairs(const JunctionTree::Node& node, const Source& from, const Source& to) {
    const auto belief = [&](std::uint32_t cell) {
      return product_of(conditional(node, cell), node.message + cell / node.levels);
    };
    std::vector<bool> wanted(to.node_cells.size());
    for (const Expectation& b : to.features) {
      for (const auto& [cell, slot] : b.cells) wanted[cell] = true;
    }
    for (const Expectation& a : from.features) {
      project(from, a, wanted, belief, [&](std::uint32_t cell) { return to.cell_of[cell]; });
      for (const Expectation& b : to.features) {
        const std::size_t entry = entry_of(a, b);
        for (const auto& [cell, slot] : b.cells) {
          if (projected_[cell] != kZeroSlot) terms_.push_back({entry, {projected_[cell], slot}});
        }
      }
    }
  }

  void carry_up(std::size_t n, const Source& source) {
    const JunctionTree::Node& node = plan_.tree.nodes[n];
    const std::vector<bool> all(node.separator_cells, true);
    for (const Expectation& feature : source.features) {
      project(
          source, feature, all, [&](std::uint32_t cell) { return conditional(node, cell); },
          [&](std::uint32_t cell) { return cell / node.levels; });
      Expectation& carried = carried_[n].emplace_back(Expectation{feature.band, feature.feature, {}});
      for (std::uint32_t s = 0; s < node.separator_cells; ++s) {
        if (projected_[s] != kZeroSlot) carried.cells.emplace_back(s, projected_[s]);
      }
    }
  }

  void write_node(std::size_t n) {
    const JunctionTree::Node& node = plan_.tree.nodes[n];
    std::vector<Source> sources;
    for (const auto& input : plan_.tree.inputs_of(node)) sources.push_back(source_of(node, input));
    // Projecting the shorter list of features onto the longer takes fewer lines.
    std::ranges::stable_sort(sources, {}, [](const Source& source) { return source.features.size(); });
    for (std::size_t i = 0; i < sources.size(); ++i) {
      for (std::size_t j = i + 1; j < sources.size(); ++j) write_pairs(node, sources[i], sources[j]);
      if (n + 1 < plan_.tree.nodes.size()) carry_up(n, sources[i]);
    }
  }

  const ConditionalPlan& plan_;
  CovarianceTape& tape_;
  std::vector<std::vector<Expectation>> carried_;  // by node, given its separator
  std::vector<std::pair<std::size_t, Product>> terms_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> places_;  // by factor: its band and first feature
  std::unordered_map<std::uint64_t, Slot> known_products_;
  std::vector<std::vector<Product>> partial_;
  std::vector<Slot> projected_;
};

std::size_t pair_count(std::size_t rows, std::size_t columns, bool diagonal) {
  return diagonal ? rows * (rows + 1) / 2 : rows * columns;
}

using Block = CovarianceTape::Block;
using Way = CovarianceTape::Way;

std::size_t key_chunks(const CovarianceTape::Band& band) {
  return (band.covariates.size() + CovarianceTape::kKeyBits - 1) / CovarianceTape::kKeyBits;
}

// Compares vector operations a pattern, for vectors of eight.
Way cheapest_way(const CovarianceTape& tape, const Block& block) {
  constexpr std::size_t kMaxScatteredEntries = 1 << 14;
  constexpr std::size_t kMaxKeyedEntries = 256;
  const auto& [longer, shorter] = tape.longer_first(block);
  const std::size_t covariate_pairs =
      pair_count(longer.covariates.size(), shorter.covariates.size(), block.diagonal());
  if (covariate_pairs == 1) return Way::kDots;
  const std::size_t group_pairs =
      pair_count(longer.group_ends.size() - longer.first_scattered_group(),
                 shorter.group_ends.size() - shorter.first_scattered_group(), block.diagonal());
  const std::size_t vectors = block.padded_entries() / kOctet;
  const std::size_t chunks =
      longer.covariates == shorter.covariates ? key_chunks(longer) / 2 + 1 : key_chunks(longer);
  const std::size_t dots = block.entries * covariate_pairs / 6;
  const std::size_t scattered =
      block.entries <= kMaxScatteredEntries ? 6 * vectors + group_pairs * (2 + 2 * vectors) : dots;
  const std::size_t keyed =
      block.entries * (4 + whole_octets(shorter.covariates.size()) / kOctet * (6 + 2 * chunks));
  if (keyed < std::min(dots, scattered) && tape.keyed_entries + block.entries <= kMaxKeyedEntries)
    return Way::kKeyed;
  return scattered < dots ? Way::kScatter : Way::kDots;
}

std::size_t sums_in(const CovarianceTape& tape, const Block& block) {
  const auto& [longer, shorter] = tape.longer_first(block);
  const std::size_t across = shorter.covariates.size();
  if (block.way == Way::kScatter)
    return (longer.covariates.size() + 1) * (across + 1) * block.padded_entries();
  if (block.way == Way::kKeyed)
    return block.entries * key_chunks(longer) * CovarianceTape::kKeyBits * whole_octets(across);
  return block.entries * pair_count(longer.covariates.size(), across, block.diagonal());
}

// A scattered constant holds only the patterns in which the first group was idle, until that group is added.
void complete_constants(const CovarianceTape::Band& rows, const CovarianceTape::Band& columns,
                        std::size_t entries, double* sums) {
  const auto gather = [](const CovarianceTape::Band& band, double* constant, std::size_t size) {
    for (std::size_t c = 1; c < band.group_ends[band.first_scattered_group()]; ++c) {
      for (std::size_t i = 0; i < size; ++i) constant[i] += constant[c * size + i];
    }
  };
  const std::size_t row_size = (columns.covariates.size() + 1) * entries;
  for (std::size_t c = 0; c < rows.covariates.size(); ++c) gather(columns, sums + c * row_size, entries);
  gather(rows, sums, row_size);
}

// sum(entry, row covariate, column covariate) is called in the order in which dot products are made.
template <class Sum>
void unpack_block(const CovarianceTape& tape, const Block& block, double* matrix, std::size_t stride,
                  const Sum& sum) {
  const auto put = [&](std::size_t a, std::size_t b, double value) {
    matrix[std::min(a, b) * stride + std::max(a, b)] = value;
  };
  const auto& rows = tape.bands[block.row_band];
  const auto& columns = tape.bands[block.column_band];
  const bool diagonal = block.diagonal();
  for (std::size_t f = 0, entry = 0; f < rows.features(); ++f) {
    for (std::size_t g = 0; g < (diagonal ? f + 1 : columns.features()); ++g, ++entry) {
      for (std::size_t c = 0; c < rows.covariates.size(); ++c) {
        for (std::size_t d = 0; d < (diagonal ? c + 1 : columns.covariates.size()); ++d) {
          const double value = sum(entry, c, d);
          put(rows.parameter(f, c), columns.parameter(g, d), value);
          if (diagonal && f != g) put(rows.parameter(g, c), rows.parameter(f, d), value);
        }
      }
    }
  }
}

}  // namespace

CovarianceTape::CovarianceTape(const ConditionalPlan& plan) : minus_inverse_count(plan.slot_count()) {
  TapeWriter writer(plan, *this);
  std::uint32_t entry_count = 0;
  for (std::uint32_t row = 0; row < bands.size(); ++row) {
    for (std::uint32_t column = 0; column <= row; ++column) {
      const auto size = static_cast<std::uint32_t>(
          pair_count(bands[row].features(), bands[column].features(), row == column));
      Block& block = blocks.emplace_back(Block{row, column, entry_count, size});
      block.way = cheapest_way(*this, block);
      if (block.way == Way::kScatter) largest_scatter = std::max(largest_scatter, block.padded_entries());
      if (block.way == Way::kKeyed) block.first_keyed = std::exchange(keyed_entries, keyed_entries + size);
      entry_count += size;
    }
  }
  // The dot products' sums come first, in the order in which they are made.
  for (const bool dots : {true, false}) {
    for (Block& block : blocks) {
      if ((block.way == Way::kDots) == dots)
        block.first_sum = std::exchange(sum_count, sum_count + sums_in(*this, block));
    }
    sum_count = whole_octets(sum_count);
  }
  entries = writer.write_entries(entry_count);
}

void unpack_information(const CovarianceTape& tape, double* sums, double* matrix, std::size_t stride) {
  for (const Block& block : tape.blocks) {
    const auto& rows = tape.bands[block.row_band];
    const auto& columns = tape.bands[block.column_band];
    double* next = sums + block.first_sum;
    if (block.way == Way::kDots) {
      unpack_block(tape, block, matrix, stride, [&](auto...) { return *next++; });
    } else if (block.way == Way::kScatter) {
      complete_constants(rows, columns, block.padded_entries(), next);
      unpack_block(tape, block, matrix, stride, [&](std::size_t entry, std::size_t c, std::size_t d) {
        return next[(c * (columns.covariates.size() + 1) + d) * block.padded_entries() + entry];
      });
    } else {
      const std::size_t size = sums_in(tape, block) / block.entries;
      const std::size_t across = whole_octets(tape.longer_first(block).second.covariates.size());
      const bool turned = rows.covariates.size() < columns.covariates.size();
      const bool symmetric = rows.covariates == columns.covariates;
      unpack_block(tape, block, matrix, stride, [&](std::size_t entry, std::size_t c, std::size_t d) {
        return next[entry * size + (turned || (symmetric && c < d) ? d * across + c : c * across + d)];
      });
    }
  }
}

}  // namespace hopfit
