#include "input/number_groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "input/scored_columns.hpp"
#include "model/limits.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {

NumberGroups::NumberGroups(std::vector<double> values) {
  constexpr double kWidthInQuartileRanges = 0.05;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.empty()) return;
  double widest = kWidthInQuartileRanges * (values[values.size() * 3 / 4] - values[values.size() / 4]);
  for (cut(values, widest); starts_.size() > kMaxLevels / 2; cut(values, widest)) widest *= 2;
}

void NumberGroups::cut(std::span<const double> values, double widest) {
  constexpr std::size_t kEvenGroups = 150;
  starts_.clear();
  means_.clear();
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i < 2 || i + 1 == values.size() || count > values.size() / kEvenGroups ||
        values[i] - starts_.back() > widest) {
      starts_.push_back(values[i]);
      means_.push_back(values[i]);
      count = 0;
    }
    means_.back() += (values[i] - means_.back()) / static_cast<double>(++count);
  }
}

Level NumberGroups::level_of(double value) const {
  if (std::isnan(value)) return kMissingLevel;
  return static_cast<Level>(std::ranges::upper_bound(starts_, value) - starts_.begin() - 1);
}

Levels NumberGroups::levels() const {
  Levels levels;
  for (const double mean : means_) levels.names.push_back(tidy_label(fmt::format("{}", mean)));
  levels.of_label.resize(means_.size());
  std::iota(levels.of_label.begin(), levels.of_label.end(), 0);
  levels.is_grouped = true;
  return levels;
}

Levels grouped_levels(std::span<const std::string> labels, const DataOptions& options,
                      std::string_view column) {
  std::vector<double> values;
  std::vector<std::string> missing;
  for (const std::string& label : labels) {
    const std::string tidy = tidy_label(trim(label).empty() ? options.empty : label);
    const bool is_missing = is_missing_label(tidy, options);
    const std::optional<double> value = is_missing ? std::optional<double>(NAN) : parse_number(tidy);
    if (!value) refuse_word(column, label);
    if (is_missing && !tidy.empty()) missing.push_back(tidy);
    values.push_back(*value);
  }
  const NumberGroups groups(values);
  Levels levels = groups.levels();
  levels.of_label.resize(values.size());
  std::ranges::transform(values, levels.of_label.begin(),
                         [&](double value) { return groups.level_of(value); });
  levels.missing = std::move(missing);
  return levels;
}

}  // namespace hopfit
