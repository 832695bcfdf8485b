#include "inference/missing/gap_walker.hpp"

#include <algorithm>

#include "machine/control.hpp"

namespace hopfit {

LinkedFactors::LinkedFactors(const Distribution& model) : Factors(to_factors(model)) {
  holding = Ragged<std::uint32_t>::grouped(levels.size(), [&](const auto& add) {
    for (std::uint32_t f = 0; f < scopes.size(); ++f) {
      for (const VariableId v : scopes[f]) add(v, f);
    }
  });
  for (std::size_t f = 0; f < scopes.size(); ++f) {
    auto stride = static_cast<std::uint32_t>(logs[f].size());
    for (const VariableId v : scopes[f]) strides.push_back(stride /= levels[v]);
  }
}

GapWalker::GapWalker(const LinkedFactors& factors, GibbsChains& rows, std::vector<BlockPlane> open)
    : factors_(factors),
      rows_(rows),
      unvisited_(std::move(open)),
      places_(factors.levels.size(), kOutside),
      at_(factors.levels.size()) {}

bool GapWalker::next() {
  check_cancelled();
  for (const VariableId v : variables_) places_[v] = kOutside;
  variables_.clear();
  given_.levels.clear();
  for (; word_ < unvisited_.size() * kBlockWords; ++word_) {
    const auto v = static_cast<VariableId>(word_ / kBlockWords);
    const Word rows = unvisited_[v][word_ % kBlockWords];
    if (rows == 0) continue;
    row_ = word_ % kBlockWords * 64 + std::countr_zero(rows);
    enlist(v);
    gather();
    return true;
  }
  return false;
}

void GapWalker::enlist(VariableId v) {
  unvisited_[v].assign(row_, false);
  places_[v] = static_cast<VariableId>(variables_.size());
  variables_.push_back(v);
  given_.levels.push_back(factors_.levels[v]);
}

void GapWalker::gather() {
  given_.scopes.clear();
  given_.logs.clear();
  for (VariableId place = 0; place < variables_.size(); ++place) gather_at(place);  // which enlists more
  given_.fixed.assign(variables_.size(), kMissingLevel);
}

// The factors in which only this variable is open add up to one. Any other is taken at its last place.
void GapWalker::gather_at(VariableId place) {
  const VariableId v = variables_[place];
  field_.assign(factors_.levels[v], 0);
  for (const std::uint32_t f : factors_.holding[v]) {
    const double* line = factors_.logs[f].data();
    const std::uint32_t* stride = factors_.strides_of(f);
    std::size_t step = 0;
    std::size_t open = 0;
    VariableId last = 0;
    for (const VariableId w : factors_.scopes[f]) {
      if (unvisited_[w].test(row_)) enlist(w);
      if (places_[w] == kOutside) {
        line += *stride++ * rows_.level(w, row_);
        continue;
      }
      step = *stride++;
      last = std::max(last, places_[w]);
      ++open;
    }
    if (open == 1) {
      for (std::size_t level = 0; level < field_.size(); ++level) field_[level] += line[level * step];
    } else if (last == place) {
      add_joint_factor(f);
    }
  }
  given_.scopes.push_back({place});
  given_.logs.push_back(field_);
}

void GapWalker::add_joint_factor(std::size_t factor) {
  axes_.clear();
  for (const VariableId w : factors_.scopes[factor]) {
    if (places_[w] == kOutside) {
      at_[w] = rows_.level(w, row_);
    } else {
      axes_.push_back(w);
      given_.scopes.add(places_[w]);
    }
  }
  given_.scopes.end_list();
  if (axes_.size() == factors_.scopes[factor].size()) return given_.logs.push_back(factors_.logs[factor]);
  slice(factors_, factor, axes_, at_, table_);
  given_.logs.push_back(table_);
}

void GapWalker::fill(std::span<const Level> state) {
  for (std::size_t i = 0; i < variables_.size(); ++i) rows_.set_level(variables_[i], row_, state[i]);
}

void GapWalker::mark(std::vector<BlockPlane>& planes) const {
  planes.resize(places_.size());
  for (const VariableId v : variables_) planes[v].assign(row_, true);
}

}  // namespace hopfit
