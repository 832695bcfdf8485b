#include "input/relevel.hpp"

#include <algorithm>
#include <numeric>

#include "input/named_levels.hpp"
#include "input/scored_columns.hpp"
#include "model/scale.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// Sets the rows that have `level` in `from` to `new_level` in the planes `to`.
void copy_level(const Column& from, std::size_t rows, std::size_t level, Level new_level,
                std::span<Word> to) {
  for (std::size_t word = 0; 64 * word < rows; ++word) {
    Word mask = rows_in_word(rows, word);
    if (from.has_missing) mask &= ~from.missing()[word];
    for (std::uint32_t b = 0; b < from.planes(); ++b) {
      mask &= (level >> b & 1) != 0 ? from.plane(b)[word] : ~from.plane(b)[word];
    }
    for (unsigned bits = new_level; bits != 0; bits &= bits - 1) {
      to[std::countr_zero(bits) * from.plane_size + word] |= mask;
    }
  }
}

class RelevelledColumns final : public ColumnSource {
 public:
  RelevelledColumns(std::shared_ptr<const ColumnSource> inner, std::vector<VariableId> sources,
                    Ragged<Level> new_levels, std::vector<std::uint32_t> level_counts)
      : inner_(std::move(inner)),
        sources_(std::move(sources)),
        new_levels_(std::move(new_levels)),
        level_counts_(std::move(level_counts)) {}

  Columns load(std::span<const VariableId> variables) const override {
    std::vector<VariableId> wanted;
    std::ranges::transform(variables, std::back_inserter(wanted), [&](VariableId v) { return sources_[v]; });
    const Columns old = inner_->load(wanted);
    Columns columns(old.rows());
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const auto new_levels = new_levels_[variables[i]];
      const std::span<Word> words = columns.add(level_counts_[variables[i]], old[i].has_missing);
      for (std::size_t level = 0; level < new_levels.size(); ++level) {
        if (new_levels[level] != 0) copy_level(old[i], old.rows(), level, new_levels[level], words);
      }
      if (old[i].has_missing)
        std::copy_n(old[i].missing(), old[i].plane_size, words.last(old[i].plane_size).data());
    }
    return columns;
  }

 private:
  std::shared_ptr<const ColumnSource> inner_;
  std::vector<VariableId> sources_;
  Ragged<Level> new_levels_;
  std::vector<std::uint32_t> level_counts_;
};

// A level that no row has does no harm. `listing` says whose levels the variable has.
void refuse_if_seen(const Dataset& data, VariableId source, std::size_t level, const Variable& variable,
                    const DataSource& file, std::size_t first_row, std::string_view listing) {
  if (data.rows == 0) return;
  const std::vector<Level> values = data.source->load({&source, 1}).unpack(0);
  const auto row = static_cast<std::size_t>(std::ranges::find(values, level) - values.begin());
  if (row == values.size()) return;
  const std::string& name = data.variables[source].name;
  const std::vector<std::string>& labels = data.variables[source].levels;
  Variable all = variable;
  std::ranges::copy_if(labels, std::back_inserter(all.levels),
                       [&](const std::string& label) { return !find_level(variable, label); });
  reject(
      "{}, column {}: {} has no level {}; its levels are {}. If it is {}a level, {} when the "
      "model is fitted; otherwise correct the cell, or list the label with --na to treat it as missing",
      file.place(first_row + row), quote(name), listing, quote(labels[level]), quote_list(variable.levels),
      find_level(variable, labels[level], LetterCase::kFold) ? "one of those, give --case fold; if it is "
                                                             : "",
      file.way_to_declare(all));
}

// Without `sources`, the variables keep their places.
template <class Unknown>
Dataset relevel(Dataset data, std::span<const Variable> variables, std::vector<VariableId> sources,
                LetterCase letter_case, const Unknown& refuse_unknown) {
  if (sources.empty()) {
    sources.resize(variables.size());
    std::iota(sources.begin(), sources.end(), 0);
  }
  Ragged<Level> new_levels;
  bool is_same = sources.size() == data.variables.size();
  for (VariableId v = 0; v < variables.size(); ++v) {
    const auto& labels = data.variables[sources[v]].levels;
    is_same &= sources[v] == v && labels == variables[v].levels;
    for (std::size_t level = 0; level < labels.size(); ++level) {
      auto found = find_level(variables[v], labels[level], letter_case);
      if (!found) found = nearest_level(variables[v], labels[level]);
      if (!found) refuse_unknown(data, sources[v], level, variables[v]);
      new_levels.add(found.value_or(0));
    }
    new_levels.end_list();
  }
  data.variables.assign(variables.begin(), variables.end());
  if (is_same) return data;
  data.source = std::make_shared<RelevelledColumns>(data.source, std::move(sources), std::move(new_levels),
                                                    level_counts(variables));
  return data;
}

}  // namespace

void declare_levels(Dataset& data, std::span<const ColumnId> columns, const DataSource& file,
                    const DataOptions& options, std::size_t first_row) {
  if (options.levels.empty()) return;
  std::vector<Variable> variables = data.variables;
  for (std::size_t v = 0; v < columns.size(); ++v) {
    const auto* levels = file.header().declared_levels(columns[v]);
    if (levels == nullptr) continue;
    variables[v].levels = *levels;
    declare_order(variables[v]);
  }
  data = relevel(std::move(data), variables, {}, options.letter_case,
                 [&](const auto&... where) { refuse_if_seen(where..., file, first_row, "--levels"); });
}

void choose_baselines(Dataset& data, const DataOptions& options) {
  if (options.baselines.empty()) return;
  std::vector<Variable> variables = data.variables;
  NamedLevels named(data.variables, options.letter_case);
  for (const std::string& choice : options.baselines) {
    const auto [v, level] = named.parse(choice, "--baseline");
    const auto to_front = [at = level](auto& list) {
      if (!list.empty()) std::rotate(list.begin(), list.begin() + at, list.begin() + at + 1);
    };
    variables[v] = data.variables[v];
    to_front(variables[v].levels.edit());
    to_front(variables[v].scores);
  }
  data = relevel(std::move(data), variables, {}, LetterCase::kKeep, [](const auto&...) {});
}

Dataset conform(Dataset data, std::span<const Variable> variables, std::vector<VariableId> sources,
                const DataSource& file, const DataOptions& options) {
  return relevel(std::move(data), variables, std::move(sources), options.letter_case,
                 [&](const auto&... where) { refuse_if_seen(where..., file, 0, "the model"); });
}

}  // namespace hopfit
