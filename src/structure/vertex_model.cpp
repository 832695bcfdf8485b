#include "structure/vertex_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimate/missing.hpp"

namespace hopfit {
namespace {

constexpr double kFaintRidge = 0.25;     // a standard deviation of 4 on a log odds ratio
constexpr double kDamping = 1e-6;        // for a level of the vertex that no used row has
constexpr double kGainTolerance = 0.05;  // the step that promises this is still taken
constexpr std::size_t kFewParameters =
    500;  // the whole information then costs little, and its tests are exact
// With this many rows left, or half of all, a neighbour's missing values just drop their rows.
constexpr double kAmpleObservations = 5000;

Column as_if_complete(Column column) {
  column.has_missing = false;
  return column;
}

}  // namespace

void Roughly::measure(Point& point, PaddedMatrix* information) {
  FirstOrder::measure(point, information);
  precondition(step_ = point.gradient, nullptr);
  if (std::inner_product(step_.begin(), step_.end(), point.gradient.begin(), 0.0) < tolerance_)
    std::ranges::fill(point.gradient, 0);
}

VertexModel::VertexModel(const SearchData& data) : data_(data), weighting_(data.weighting) {}

void VertexModel::start(VariableId vertex) {
  vertex_ = vertex;
  intercepts_ = independence_log_odds(data_.frequencies[vertex]);
  members.clear();
  for (const VariableId neighbour : data_.required.neighbours(vertex)) {
    if (!data_.varies[neighbour]) continue;
    add({neighbour}, 0);
    members.back().required = true;
  }
}

void VertexModel::restart_with(std::vector<Member> terms) {
  start(vertex_);
  members = std::move(terms);
  for (Member& member : members) std::ranges::fill(member.coefficients, 0);
}

bool VertexModel::has(Partners partners) const {
  return std::ranges::find(members, partners, &Member::partners) != members.end();
}

void VertexModel::add(Partners partners, double handicap) {
  const auto append = [&](Partners term, double charge) {
    if (!has(term))
      members.push_back(
          {term, false, charge, std::vector<double>(data_.feature_count(term) * free_levels())});
  };
  if (!partners.is_pair()) {
    append({partners.first}, 0);
    append({partners.second}, 0);
  }
  append(partners, handicap);
}

std::vector<VariableId> VertexModel::neighbours() const {
  std::vector<VariableId> neighbours;
  for (const Member& member : members) {
    if (member.partners.is_pair()) neighbours.push_back(member.partners.first);
  }
  return neighbours;
}

std::size_t VertexModel::parameter_count() const {
  std::size_t count = free_levels();
  for (const Member& member : members) count += member.coefficients.size();
  return count;
}

void VertexModel::choose_rows(std::span<const VariableId> neighbours) {
  std::vector<Word>& rows = weighting_.used;
  const auto weigh = [&](const auto& planes) {
    return sum_common_rows(planes, rows.size(), weighting_.weights_from(0));
  };
  rows = data_.weighting.used;
  data_.columns[vertex_].drop_missing(rows);
  double left = weigh(std::array<const Word*, 1>{rows.data()});
  const double least = std::min(left / 2, kAmpleObservations);
  partly_missing_.clear();
  for (const VariableId neighbour : neighbours) {
    const Word* const missing = data_.columns[neighbour].missing();
    const double lost = missing == nullptr ? 0 : weigh(std::array<const Word*, 2>{rows.data(), missing});
    if (left - lost < least) {
      partly_missing_.push_back(neighbour);
    } else {
      data_.columns[neighbour].drop_missing(rows);
      left -= lost;
    }
  }
}

RegionShape VertexModel::shape_of(std::span<const VariableId> neighbours) const {
  RegionShape shape;
  for (const Column& column : columns_) shape.levels.push_back(column.levels);
  shape.roles.assign(columns_.size(), Role::kBuffer);
  shape.roles.back() = Role::kOwner;
  const auto owner = static_cast<VariableId>(columns_.size() - 1);
  const auto place = [&](VariableId v) {
    return static_cast<VariableId>(std::ranges::find(neighbours, v) - neighbours.begin());
  };
  shape.terms.push_back({owner});
  for (const Member& member : members) {
    shape.terms.add(place(member.partners.first));
    if (!member.partners.is_pair()) shape.terms.add(place(member.partners.second));
    shape.terms.add(owner);
    shape.terms.end_list();
  }
  for (auto mark = static_cast<VariableId>(neighbours.size()); mark < owner; ++mark)
    shape.terms.push_back({mark, owner});
  return shape;
}

void VertexModel::set_start() {
  point_.x.assign(first_parameter(), 0);
  point_.x.insert(point_.x.end(), intercepts_.begin(), intercepts_.end());
  for (const Member& member : members)
    point_.x.insert(point_.x.end(), member.coefficients.begin(), member.coefficients.end());
  point_.x.resize(likelihood_.plan().terms().parameter_count());
}

void VertexModel::set_coefficients(std::span<const double> parameters) {
  const auto take = [&](std::vector<double>& block) {
    std::copy_n(parameters.begin(), block.size(), block.begin());
    parameters = parameters.subspan(block.size());
  };
  take(intercepts_);
  for (Member& member : members) take(member.coefficients);
}

bool VertexModel::climb() {
  if (!likelihood_.goes_by_levels() || parameters().size() <= kFewParameters) {
    blocks_.reset();
    Damped damped(objective_, kDamping);
    return maximiser_.approach_supremum(damped, point_, kGainTolerance, HUGE_VAL);
  }
  Roughly roughly(objective_, kGainTolerance);
  roughly.evaluate(point_);
  if (!maximiser_.maximise(roughly, point_, 0)) return false;
  blocks_ = likelihood_.factor_level_blocks(point_.x, &prior_);
  return true;
}

void VertexModel::solve(std::span<double> vector) {
  blocks_ ? blocks_->solve(vector.subspan(first_parameter())) : maximiser_.solve(vector);
}

bool VertexModel::fit() {
  std::vector<VariableId> around = neighbours();
  choose_rows(around);
  // A term's places must ascend. Without triples the order of entry does, and lets vertices share plans.
  if (around.size() < members.size()) std::ranges::sort(around);
  columns_.clear();
  for (const VariableId v : around) columns_.push_back(as_if_complete(data_.columns[v]));
  for (const VariableId v : partly_missing_)
    columns_.push_back({data_.columns[v].missing(), data_.words(), 2, false});
  columns_.push_back(as_if_complete(data_.columns[vertex_]));

  const RegionPlan& plan = plans_.find(shape_of(around));
  tabulator_.tabulate(plan.terms(), plan.graph, plan.model.interior, columns_, weighting_, table_);
  likelihood_.assign(plan, table_);
  prior_.assign(plan.terms(), plan.uniform, plan.first_term() + 1, kFaintRidge,
                std::vector<std::uint32_t>(columns_.size()));
  likelihood_.choose(table_.counts);
  set_start();
  if (!climb()) return false;
  set_coefficients(parameters());
  return true;
}

std::span<const double> VertexModel::predict(std::vector<std::uint32_t>& row_patterns) {
  constexpr std::size_t kShortKey = 14;
  std::vector<const Word*> planes;
  for (const Column& column : std::span(columns_).first(columns_.size() - 1)) {
    for (std::uint32_t b = 0; b < column.planes(); ++b) planes.push_back(column.plane(b));
  }
  std::vector<const Word*> table_planes;
  for (std::size_t p = 0; p < planes.size(); ++p)
    table_planes.push_back(&table_.planes[p * plane_words(table_.pattern_count)]);
  row_patterns.resize(64 * data_.words());
  if (planes.size() <= kShortKey) {
    match_by_key(table_planes, planes, row_patterns);
  } else {
    match_by_hash(table_planes, std::move(planes), row_patterns);
  }
  return likelihood_.moments().feature_means(parameters().data());
}

void VertexModel::match_by_key(Planes table_planes, Planes planes, std::vector<std::uint32_t>& row_patterns) {
  keys_.resize(row_patterns.size());
  planes_to_keys(table_planes, plane_words(table_.pattern_count), keys_.data());
  std::vector<std::uint16_t> patterns(std::size_t{1} << planes.size());
  for (std::size_t p = 0; p < table_.pattern_count; ++p) patterns[keys_[p]] = static_cast<std::uint16_t>(p);
  planes_to_keys(planes, data_.words(), keys_.data());
  std::ranges::transform(keys_, row_patterns.begin(), [&](std::uint16_t key) { return patterns[key]; });
}

// Looking up the table's own patterns first gives them its numbers.
void VertexModel::match_by_hash(Planes table_planes, std::vector<const Word*> planes,
                                std::vector<std::uint32_t>& row_patterns) {
  constexpr std::size_t kWordsAtOnce = 256;
  const Weighting patterns(table_.pattern_count, {});
  index_.reset(planes.size());
  index_.find(table_planes, patterns.used.data(), patterns.used.size(), row_patterns.data());
  std::ranges::fill(row_patterns, 0);
  for (std::size_t first = 0; first < data_.words(); first += kWordsAtOnce) {
    const std::size_t words = std::min(kWordsAtOnce, data_.words() - first);
    index_.find(planes, rows() + first, words, &row_patterns[64 * first]);
    for (const Word*& plane : planes) plane += words;
  }
}

}  // namespace hopfit
