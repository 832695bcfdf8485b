#include "fit/observed_table.hpp"

#include <algorithm>
#include <bit>

#include <utility>
#include "data/bit_kernels.hpp"
#include "inference/random.hpp"
#include "machine/memory.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

// Some variables whose planes together spell a short key. By key, the sum of their names' and values' hashes.
struct HashedGroup {
  void add(const Variable& variable, const Column& column) {
    const std::uint64_t of_missing = hash_bytes(variable.name.data(), variable.name.size());
    for (std::size_t w = 0; w < column.word_count(); w += column.plane_size)
      planes.push_back(column.words + w);
    const std::vector<std::uint64_t> earlier = std::exchange(hashes, {});
    for (std::size_t level = 0; hashes.size() < std::size_t{1} << planes.size(); ++level) {
      const bool is_level = level < std::min<std::size_t>(column.levels, variable.levels.size());
      const std::uint64_t own =
          is_level ? hash_bytes(variable.levels[level].data(), variable.levels[level].size(), of_missing)
                   : of_missing;
      for (const std::uint64_t hash : earlier) hashes.push_back(hash + own);
    }
  }

  void add_to_rows(std::size_t first_word, std::span<std::uint16_t> keys,
                   std::span<std::uint64_t> rows) const {
    std::vector<const Word*> stretch = planes;
    for (const Word*& plane : stretch) plane += first_word;
    planes_to_keys(stretch, rows.size() / 64, keys.data());
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] += hashes[keys[row]];
  }

  std::vector<const Word*> planes;
  std::vector<std::uint64_t> hashes{0};
};

std::vector<HashedGroup> hashed_groups(std::span<const Variable> variables, const Columns& columns) {
  constexpr std::size_t kMostPlanes = 8;
  std::vector<HashedGroup> groups(1);
  for (std::size_t v = 0; v < variables.size(); ++v) {
    if (groups.back().planes.size() + columns[v].planes() >= kMostPlanes) groups.emplace_back();
    groups.back().add(variables[v], columns[v]);
  }
  return groups;
}

// Sums of weights in one array, in the order of their hashes, which is the same for any order of the rows.
// A map of nodes, or sorting afterwards, would take longer than the fit of a tall table.
class CellCounts {
 public:
  struct Cell {
    std::uint64_t hash = UINT64_MAX;
    double count = -1;  // while it is unused
  };

  explicit CellCounts(std::size_t rows) : rows_(rows) { make_room(std::min<std::size_t>(rows, 256)); }

  void add(std::uint64_t hash, double weight) {
    std::size_t place = home(hash);
    while (cells[place].hash < hash) ++place;
    if (cells[place].hash == hash && cells[place].count >= 0) return void(cells[place].count += weight);
    insert({hash, weight}, place);
    if (++size > room_) make_room(std::min(rows_, 8 * room_));
  }
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&cells[home(hash)]); }

  std::vector<Cell> cells;  // the last is unused
  std::size_t size = 0;

 private:
  std::size_t home(std::uint64_t hash) const { return (hash >> 33) * (2 * room_) >> 31; }
  void insert(Cell cell, std::size_t place) {
    while (cell.count >= 0) std::swap(cell, cells[place++]);
    if (place == cells.size()) cells.emplace_back();
  }
  void make_room(std::size_t room) {
    constexpr std::size_t kOverflow = 64;
    const std::vector<Cell> old = std::exchange(cells, {});
    room_ = room;
    cells.reserve(2 * room + kOverflow);
    ask_for_huge_pages(cells.data(), cells.capacity() * sizeof(Cell));
    cells.resize(2 * room + 1);
    std::size_t next = 0;
    for (const Cell& cell : old) {
      if (cell.count < 0) continue;
      next = std::max(next, home(cell.hash));
      insert(cell, next++);
    }
  }

  std::size_t rows_, room_ = 0;
};

}  // namespace

// Rows are told apart by a 64-bit hash, which is as good as certain below a hundred million distinct ones.
ObservedTable::ObservedTable(std::span<const Variable> variables, const Columns& columns,
                             const Weighting& weighting, std::span<const Word> skipped) {
  constexpr std::size_t kWordsAtOnce = 256;
  const double* const weights = weighting.weights_from(0);
  constexpr std::size_t kAhead = 16;
  const std::vector<HashedGroup> groups = hashed_groups(variables, columns);
  CellCounts found(columns.rows());
  std::vector<std::uint16_t> keys;
  std::vector<std::uint64_t> hashes;
  for (std::size_t first = 0; first < weighting.used.size(); first += kWordsAtOnce) {
    keys.resize(64 * std::min(kWordsAtOnce, weighting.used.size() - first));
    hashes.assign(keys.size() + kAhead, 0);
    for (const HashedGroup& group : groups)
      group.add_to_rows(first, keys, std::span(hashes).first(keys.size()));
    for (std::size_t i = 0, row = 64 * first; i < keys.size() && row < columns.rows(); ++i, ++row) {
      found.prefetch(hashes[i + kAhead]);
      if (skipped.empty() || !has_row(skipped.data(), row))
        found.add(hashes[i], weights == nullptr ? 1 : weights[row]);
    }
  }
  listed = found.size;
  counts.reserve(listed);
  std::uint64_t sum = 0;
  for (const auto& [key, count] : found.cells) {
    if (count <= 0) continue;
    counts.push_back(count);
    sum += random_bits(random_bits(key, 0), std::bit_cast<std::uint64_t>(count));
  }
  fingerprint = hex_digits(sum);
}

}  // namespace hopfit
