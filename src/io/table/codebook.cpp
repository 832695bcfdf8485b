#include "io/table/codebook.hpp"

#include <algorithm>

#include "hopfit/error.hpp"
#include "io/string_pool.hpp"
#include "model/limits.hpp"

namespace hopfit {

Codebook::Codebook(const Ragged<LabelId>& labels, const LabelPool& pool, std::vector<std::string> names,
                   const std::string& file, const DataOptions& options) {
  StringPool label_sets;
  std::vector<LabelId> sorted;
  variables_.reserve(names.size());
  for (VariableId v = 0; v < names.size(); ++v) {
    if (labels[v].size() >= kMissingLevel) refuse_level_count(file, names[v]);
    sorted.assign(labels[v].begin(), labels[v].end());
    std::ranges::sort(sorted);
    const auto [entry, is_new] =
        label_sets.add({reinterpret_cast<const char*>(sorted.data()), sorted.size() * sizeof(LabelId)});
    if (is_new) {
      std::vector<std::string> texts;
      std::ranges::transform(sorted, std::back_inserter(texts), [&](LabelId label) { return pool[label]; });
      Levels levels = make_levels(texts, options);
      if (levels.names.size() > kMaxLevels) refuse_level_count(file, names[v]);
      const bool has_missing = std::ranges::count(levels.of_label, kMissingLevel) > 0;
      entries_.push_back({sorted, std::move(levels), has_missing});
      representatives_.push_back(v);
    }
    entry_of_.push_back(entry);
    variables_.push_back({std::move(names[v]), entries_[entry].levels.names});
  }
}

Columns Codebook::encode(const LabelRows& rows, std::size_t label_count) const {
  constexpr std::uint32_t kUnknown = ~std::uint32_t{0};
  const std::size_t plane_size = plane_words(rows.rows());
  std::vector<std::uint32_t> planes_of(label_count,
                                       kUnknown);  // as bits: the planes in which a label has a one
  Columns columns(rows.rows());
  for (std::size_t v = 0; v < entry_of_.size(); ++v) {
    const Entry& entry = entries_[entry_of_[v]];
    const auto levels = static_cast<std::uint32_t>(std::max<std::size_t>(entry.levels.names.size(), 1));
    for (std::size_t i = 0; i < entry.labels.size(); ++i) {
      const Level level = entry.levels.of_label[i];
      planes_of[entry.labels[i]] = level == kMissingLevel ? 1U << plane_count(levels) : level;
    }
    Word* words = columns.add(levels, entry.has_missing).data();
    rows.for_each_label(v, [&](std::size_t word, LabelId label, Word mask) {
      if (planes_of[label] == kUnknown) throw RunError("the data file changed while it was being read");
      for (auto bits = planes_of[label]; bits != 0; bits &= bits - 1) {
        words[std::countr_zero(bits) * plane_size + word] |= mask;
      }
    });
    for (const LabelId label : entry.labels) planes_of[label] = kUnknown;
  }
  return columns;
}

}  // namespace hopfit
