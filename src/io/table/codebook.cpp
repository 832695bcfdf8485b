#include "io/table/codebook.hpp"

#include <algorithm>

#include <fmt/core.h>
#include "input/number_groups.hpp"
#include "io/file/text_input.hpp"
#include "model/limits.hpp"
#include "text/string_pool.hpp"

namespace hopfit {

Codebook::Codebook(const Ragged<LabelId>& labels, const LabelPool& pool, std::vector<std::string> names,
                   const std::vector<bool>& is_numeric, const std::string& file, const DataOptions& options) {
  StringPool label_sets;
  std::vector<LabelId> sorted;
  std::string key;
  variables_.reserve(names.size());
  for (VariableId v = 0; v < names.size(); ++v) {
    if (labels[v].size() >= kMissingLevel && !is_numeric[v]) refuse_level_count(file, names[v]);
    sorted.assign(labels[v].begin(), labels[v].end());
    std::ranges::sort(sorted);
    const std::span<const std::string> exact = exact_labels_of(names[v], options);
    key.assign(reinterpret_cast<const char*>(sorted.data()), sorted.size() * sizeof(LabelId));
    if (!exact.empty()) key += fmt::format("{:016}.", v);  // of a length that no list of labels has
    const auto [entry, is_new] = label_sets.add(key);
    if (is_new) {
      std::vector<std::string> texts;
      std::ranges::transform(sorted, std::back_inserter(texts), [&](LabelId label) { return pool[label]; });
      const bool may_fit = texts.size() < kMissingLevel;
      Levels levels = may_fit ? make_levels(texts, options, exact) : Levels();
      if (!may_fit || levels.names.size() > kMaxLevels) {
        if (!is_numeric[v]) refuse_level_count(file, names[v]);
        levels = grouped_levels(texts, options, names[v]);
      }
      const bool has_missing = std::ranges::count(levels.of_label, kMissingLevel) > 0;
      entries_.push_back({sorted, std::move(levels), has_missing});
    }
    if (entries_[entry].levels.is_grouped && !is_numeric[v]) refuse_level_count(file, names[v]);
    entry_of_.push_back(entry);
    variables_.push_back({std::move(names[v]), entries_[entry].levels.names});
  }
}

void Codebook::Entry::encode(const LabelRows& rows, std::size_t column, std::vector<std::uint32_t>& planes_of,
                             Word* words) const {
  const std::size_t plane_size = plane_words(rows.rows());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Level level = levels.of_label[i];
    planes_of[labels[i]] = level == kMissingLevel ? 1U << plane_count(level_count()) : level;
  }
  rows.for_each_label(column, [&](std::size_t word, LabelId label, Word mask) {
    if (planes_of[label] == kUnknown) refuse_changed("the data file");
    for (auto bits = planes_of[label]; bits != 0; bits &= bits - 1) {
      words[std::countr_zero(bits) * plane_size + word] |= mask;
    }
  });
  for (const LabelId label : labels) planes_of[label] = kUnknown;
}

Columns Codebook::encode(const LabelRows& rows, std::size_t label_count) const {
  const std::vector<LabelId> binary_labels{0, rows.binary_label()};
  const std::vector<Level> binary_levels{0, 1};
  std::vector<std::uint32_t> planes_of(label_count, kUnknown);
  Columns columns(rows.rows());
  std::vector<Word*> copied(entry_of_.size());
  for (std::size_t v = 0; v < entry_of_.size(); ++v) {
    const Entry& entry = entries_[entry_of_[v]];
    Word* words = columns.add(entry.level_count(), entry.has_missing).data();
    if (entry.labels == binary_labels && entry.levels.of_label == binary_levels) {
      copied[v] = words;
    } else {
      entry.encode(rows, v, planes_of, words);
    }
  }
  rows.copy_planes(copied);
  return columns;
}

}  // namespace hopfit
