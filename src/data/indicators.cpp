#include "data/indicators.hpp"

namespace hopfit {

void match_level(const Column& column, std::uint32_t level, std::size_t first, std::size_t words, Word* out) {
  std::array<const Word*, 16> planes{};
  for (std::uint32_t b = 0; b < column.planes(); ++b) planes[b] = column.plane(b) + first;
  match_level(Planes(planes.data(), column.planes()), level, words, out);
}

void Indicators::assign(std::span<const Column> columns, std::size_t first, std::size_t words) {
  std::size_t computed = 0;
  for (const Column& column : columns) computed += column.levels > 2 ? column.levels - 1 : 0;
  storage_.resize(std::max(storage_.size(), computed * words));
  Word* next = storage_.data();
  starts_.assign(1, 0);
  planes_.clear();
  for (const Column& column : columns) {
    if (column.levels == 2) planes_.push_back(column.plane(0) + first);
    for (std::uint32_t level = 1; column.levels > 2 && level < column.levels; ++level, next += words) {
      match_level(column, level, first, words, next);
      planes_.push_back(next);
    }
    starts_.push_back(planes_.size());
  }
}

}  // namespace hopfit
