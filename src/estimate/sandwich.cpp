#include "estimate/sandwich.hpp"

#include <algorithm>
#include <array>

#include <cmath>
#include "data/key_variables.hpp"
#include "estimate/sandwich_kernels.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

struct Chunk {
  KeyVariables key;
  std::vector<TermId> terms;
};

// Each term joins the chunk that it adds fewest planes to, among the last few. A term that is wider than
// the limit stands alone; the limit on a region's parameters keeps it within 16 planes.
std::vector<Chunk> group_terms(const TermSet& terms, TermId first_term) {
  constexpr std::uint32_t kMostPlanes = 8;
  constexpr std::size_t kOpenChunks = 8;
  std::vector<Chunk> chunks;
  for (TermId t = terms.size(); t-- > first_term;) {
    const auto further_planes = [&](const Chunk& chunk) { return chunk.key.further_planes(terms, terms[t]); };
    const auto fits = [&](const Chunk& chunk) {
      return further_planes(chunk) == 0 || chunk.key.planes + further_planes(chunk) <= kMostPlanes;
    };
    Chunk* best = nullptr;
    for (Chunk& chunk : std::span(chunks).last(std::min(chunks.size(), kOpenChunks))) {
      if (fits(chunk) && (best == nullptr || further_planes(chunk) < further_planes(*best))) best = &chunk;
    }
    if (best == nullptr) best = &chunks.emplace_back();
    best->key.add(terms, terms[t]);
    best->terms.push_back(t);
  }
  return chunks;
}

}  // namespace

RowChunks::RowChunks(const TermSet& terms, TermId first_term, const MarginalTable& table) {
  const std::vector<Column> columns = table.row_columns(terms);
  std::vector<std::uint32_t> first_bit(columns.size());
  std::array<Level, kMaxTermSize> levels{};
  for (const Chunk& chunk : group_terms(terms, first_term)) {
    std::uint32_t bits = 0;
    for (const VariableId v : chunk.key.variables) {
      first_bit[v] = bits;
      for (std::uint32_t b = 0; b < columns[v].planes(); ++b, ++bits) planes.add(columns[v].plane(b));
    }
    planes.end_list();
    for (const TermId t : chunk.terms) {
      for (std::size_t index = 0; index < terms.parameter_count(t); ++index) {
        terms.parameter_levels(t, index, levels);
        Cube cube{static_cast<std::uint32_t>(terms.offset(t) + index - terms.offset(first_term)), keys,
                  (1U << bits) - 1};
        for (std::size_t i = 0; i < terms[t].size(); ++i) {
          cube.first_key += levels[i] << first_bit[terms[t][i]];
          cube.free -= ((1U << columns[terms[t][i]].planes()) - 1) << first_bit[terms[t][i]];
        }
        cubes.push_back(cube);
      }
    }
    first_keys.push_back(keys);
    keys += 1U << bits;
  }
}

std::size_t RowChunks::read_keys(std::size_t chunk, std::size_t first_word, std::size_t words,
                                 std::uint16_t* out) const {
  const Planes whole = chunk < planes.size() ? planes[chunk] : Planes();
  std::array<const Word*, 16> part{};
  std::ranges::transform(whole, part.begin(), [&](const Word* plane) { return plane + first_word; });
  planes_to_keys({part.data(), whole.size()}, words, out);
  return chunk < planes.size() ? first_keys[chunk] : 0;
}

std::uint8_t encode_growth(std::span<const double> by_clusters, std::span<const double> ordinary) {
  double sum = 0;
  double count = 0;
  for (std::size_t j = 0; j < by_clusters.size(); ++j) {
    const double log_ratio = std::log2(by_clusters[j] / ordinary[j]) / 2;
    if (!std::isfinite(log_ratio)) continue;
    sum += log_ratio;
    ++count;
  }
  return count == 0 ? 0
                    : static_cast<std::uint8_t>(std::clamp(std::round(64 + 16 * sum / count), 1.0, 255.0));
}

double typical_growth(std::span<const RegionOutcome> regions) {
  double sum = 0;
  double count = 0;
  for (const RegionOutcome& region : regions) {
    sum += region.growth;
    count += region.growth > 0 ? 1 : 0;
  }
  return count == 0 ? NAN : std::exp2((sum / count - 64) / 16);
}

void sandwich_variances(RegionLikelihood& likelihood, const MarginalTable& table, GaussianPrior& prior,
                        Solution& solution) {
  const std::vector<double>& parameters = solution.point.x;
  std::vector<double>& variances = solution.variances;
  thread_local AlignedDoubles memory;
  const RegionPlan& plan = likelihood.plan();
  const std::size_t size = plan.model.plan.parameter_count;
  const RowChunks chunks(plan.terms(), plan.first_term(), table);
  const double* const means = likelihood.moments().feature_means(&parameters[plan.first_parameter()]).data();
  const SandwichPass pass{&plan.model.plan, &table, &likelihood.moments().patterns(),
                          &chunks,          means,  &memory};
  variances.assign(whole_octets(plan.own_parameter_count()), 0);
  std::vector<double> influence(size * kOctet);
  std::vector<double> column;
  for (std::size_t first = 0; first < plan.own_parameter_count(); first += kOctet) {
    for (std::size_t own = first; own < std::min(first + kOctet, plan.own_parameter_count()); ++own) {
      column.assign(plan.terms().parameter_count(), 0);
      column[plan.first_own_parameter() + own] = 1;
      solution.maximiser.solve(column);
      for (std::size_t j = 0; j < size; ++j)
        influence[j * kOctet + own - first] = column[plan.first_parameter() + j];
      if (solution.prior != PriorUse::kNone) variances[own] = prior.curvature_along(column);
    }
    add_squared_effects(pass, influence.data(), &variances[first]);
  }
  variances.resize(plan.own_parameter_count());
}

}  // namespace hopfit
