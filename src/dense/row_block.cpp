#include "dense/row_block.hpp"

#include <algorithm>
#include <array>

namespace hopfit {
namespace {

using Lists = Ragged<std::uint16_t>;
using BlockBytes = std::array<std::uint8_t, kDenseRows>;

// Eight bits as eight bytes of 0 or 1.
std::uint64_t spread_bits(std::uint64_t bits) {
  return ((bits * 0x0101010101010101 & 0x8040201008040201) + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
}

BlockBytes read_symbols(const Column& column, std::size_t first_row, std::size_t rows,
                        const SiteBasis& site) {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint64_t, kDenseRows / 8> octets{};
  for (std::uint32_t b = 0; b < column.planes() + (column.has_missing ? 1 : 0); ++b) {
    const Word* const plane = column.plane(b) + first_row / 64;
    const std::uint64_t value = b < column.planes() ? 1U << b : DenseBlock::kMissing;
    for (std::size_t i = 0; 8 * i < rows; ++i)
      octets[i] |= value * spread_bits(plane[i / 8] >> i % 8 * 8 & 255);
  }
  auto symbols = std::bit_cast<BlockBytes>(octets);
  const auto commonest = static_cast<std::uint8_t>(site.commonest);
  for (std::uint8_t& level : symbols) level = level == commonest ? 0 : level + (level < commonest ? 1 : 0);
  return symbols;
}

// A site's digits are its symbols, and then missing; that and symbol 0 trade places if it is the commoner.
void add_digits(const BlockBytes& symbols, const SiteBasis& site, std::size_t place,
                BlockBytes& combinations) {
  const auto last = static_cast<std::uint8_t>(site.levels);
  const std::uint8_t of_missing = site.is_mostly_missing ? 0 : last;
  const std::uint8_t of_first = last - of_missing;
  for (std::size_t row = 0; row < kDenseRows; ++row) {
    const std::uint8_t symbol = symbols[row];
    combinations[row] += place * (symbol == DenseBlock::kMissing ? of_missing
                                  : symbol == 0                  ? of_first
                                                                 : symbol);
  }
}

void list_rows(const BlockBytes& combinations, std::size_t rows, std::size_t count, Lists& lists) {
  const auto grouped = Lists::grouped(count, [&](const auto& add) {
    for (std::size_t row = 0; row < rows; ++row) add(combinations[row], static_cast<std::uint16_t>(row));
  });
  for (std::size_t combination = 1; combination < count; ++combination) lists.push_back(grouped[combination]);
}

}  // namespace

IndexLists IndexLists::by_length(const Ragged<std::uint16_t>& rows) {
  static_assert(kBlockCodes <= kDenseRows);
  const auto order = Ragged<std::uint32_t>::grouped(kDenseRows + 1, [&](const auto& add) {
    for (std::uint32_t row = 0; row < rows.size(); ++row) add(rows[row].size(), row);
  });
  Lists lists;
  const auto filled = order.items().subspan(order.start(1));
  for (const std::uint32_t row : filled) lists.push_back(rows[row]);
  return {Lists(lists), {filled.begin(), filled.end()}};  // a copy has no spare room
}

Slab::Slab(const PairwiseProblem& problem, const DenseTiling& tiling, std::size_t slab)
    : columns(tiling.slab_starts[slab + 1] - tiling.slab_starts[slab]) {
  const std::size_t first = tiling.slab_starts[slab];
  const std::size_t words = plane_words(columns.rows());
  for (const SiteBasis& site : tiling.sites) {
    const Column& column = problem.columns[site.site];
    const std::span<Word> planes = columns.add(column.levels, site.has_missing);
    for (std::uint32_t b = 0; b * words < planes.size(); ++b)
      std::copy_n(column.plane(b) + first / 64, words, &planes[b * words]);
  }
  if (problem.weights.empty()) return;
  const auto own = problem.weights.subspan(first, columns.rows());
  weights.assign(own.begin(), own.end());
}

DenseBlock::DenseBlock(const Slab& slab, std::size_t first_row, const DenseTiling& tiling) {
  const std::size_t used = std::min(kDenseRows, slab.columns.rows() - first_row);
  rows = round_up(used, kRowsAtOnce);
  weights.assign(rows, 0);
  for (std::size_t row = 0; row < used; ++row)
    weights[row] = slab.weights.empty() ? 1 : slab.weights[first_row + row];

  std::vector<BlockBytes> by_site;
  symbols.assign(rows * tiling.lanes, kMissing);
  for (const SiteTile& tile : tiling.tiles) {
    for (std::size_t lane = 0; lane < tile.sites; ++lane) {
      const std::size_t site = tile.first + lane;
      by_site.push_back(read_symbols(slab.columns[site], first_row, used, tiling.sites[site]));
      std::uint8_t* const out = &symbols[tile.first_lane * rows + lane];
      for (std::size_t row = 0; row < used; ++row) out[row * tile.lanes] = by_site.back()[row];
    }
  }

  Lists by_code;
  for (std::size_t row = 0; row < rows; ++row) by_code.add(static_cast<std::uint16_t>(row));
  by_code.end_list();
  for (const SiteGroup& group : tiling.groups) {
    BlockBytes combinations{};
    for (std::size_t site = group.first, place = 1; site < group.first + group.sites;
         place *= tiling.digits(site++))
      add_digits(by_site[site], tiling.sites[site], place, combinations);
    list_rows(combinations, used, group.combinations, by_code);
  }
  rows_with_code = IndexLists::by_length(by_code);

  for (std::size_t first = 0; first < tiling.codes; first += kBlockCodes) {
    codes_of_row.push_back(IndexLists::by_length(Lists::grouped(rows, [&](const auto& add) {
      for (std::size_t code = first; code < std::min(first + kBlockCodes, tiling.codes); ++code) {
        for (const std::uint16_t row : by_code[code]) add(row, static_cast<std::uint16_t>(code - first));
      }
    })));
  }
}

}  // namespace hopfit
