#include "structure/neighbourhood.hpp"

#include <algorithm>
#include <cmath>

#include "structure/backward_steps.hpp"

namespace hopfit {
namespace {

// The screen is rough and a score test dear, so this many of the screen's best are tested in a round.
constexpr std::size_t kShortlist = 64;
constexpr std::size_t kTripleFeatures = 2100;  // all pairs of 65 binary variables
constexpr std::size_t kFirstSteps = 4;         // a round adds this many terms, or as many as the model has
constexpr int kMaxEntries = 2;
constexpr int kMaxRounds = 40;
constexpr int kMaxFruitlessRounds = 3;
constexpr double kProposalSlack = 0.85;        // the score tests are approximate, so they ask for less
constexpr std::uint32_t kSpareNeighbours = 2;  // past --max-degree, so that the best can replace the first

}  // namespace

bool NeighbourhoodSearch::is_open(Partners partners) const {
  const auto entered = entries_.find(partners);
  return !model_.has(partners) && (entered == entries_.end() || entered->second < kMaxEntries);
}

void NeighbourhoodSearch::note_miss(Partners partners, double evidence) {
  constexpr double kWorthNoting = 1.5;
  if (evidence < kWorthNoting) {
    misses_.erase(partners);
  } else {
    misses_[partners] = std::min(evidence, data_.rules.least_evidence);
  }
}

void NeighbourhoodSearch::list_triples(std::span<const VariableId> shortlist,
                                       std::vector<Partners>& candidates) {
  std::vector<VariableId> pool = model_.neighbours();
  pool.insert(pool.end(), shortlist.begin(), shortlist.end());
  std::size_t features = 0;
  double count = 0;
  for (std::size_t i = 0; i < pool.size() && features < kTripleFeatures; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Partners partners{std::min(pool[i], pool[j]), std::max(pool[i], pool[j])};
      if (!data_.allows(pool[i], pool[j]) ||
          data_.feature_count(partners) * model_.free_levels() > kMaxVertexParameters)
        continue;
      ++count;
      features += data_.feature_count(partners);
      if (is_open(partners)) candidates.push_back(partners);
    }
  }
  triple_handicap_ = std::log(std::max(1.0, count / static_cast<double>(data_.size() - 1)));
}

std::vector<Partners> NeighbourhoodSearch::list_candidates(bool with_triples) {
  residuals_.assign(model_);
  const auto is_eligible = [&](VariableId v) { return data_.allows(model_.vertex(), v) && is_open({v}); };
  const std::vector<VariableId> shortlist =
      screen_.shortlist(model_, residuals_, kShortlist + model_.members.size(), is_eligible);
  std::vector<Partners> candidates;
  candidates.reserve(shortlist.size());
  for (const VariableId v : shortlist) candidates.push_back({v});
  if (with_triples) list_triples(shortlist, candidates);
  return candidates;
}

bool NeighbourhoodSearch::has_room_for(Partners partners) {
  std::size_t degree = model_.neighbours().size();
  std::size_t features = partners.is_pair() ? 0 : data_.feature_count(partners);
  for (const VariableId v : {partners.first, partners.second}) {
    if (v == kNoPartner || model_.has({v})) continue;
    ++degree;
    features += data_.feature_count({v});
  }
  if (degree > std::size_t{data_.rules.max_degree} + kSpareNeighbours) return false;
  const double observations = data_.weighting.observations * data_.observed_shares[model_.vertex()];
  const auto parameters = static_cast<double>(model_.parameter_count() + features * model_.free_levels());
  const bool fits = parameters <= std::min<double>(kMaxVertexParameters, observations / 2);
  incomplete_ |= !fits;
  return fits;
}

// Returns whether it stopped with candidates still worth adding.
bool NeighbourhoodSearch::step_forward(std::span<const Partners> candidates) {
  const auto handicap = [&](Partners partners) { return partners.is_pair() ? 0 : triple_handicap_; };
  ForwardSteps steps(model_, residuals_, candidates);
  std::vector<bool> settled(candidates.size());
  std::vector<std::pair<double, std::size_t>> worthy;  // negated evidence
  const std::size_t fitted = model_.members.size();
  for (std::size_t left = std::max(kFirstSteps, fitted); left > 0; --left) {
    worthy.clear();
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      if (settled[c] || model_.has(candidates[c])) continue;
      const double evidence = steps.test(c).evidence - handicap(candidates[c]);
      if (model_.members.size() == fitted) note_miss(candidates[c], evidence);
      if (evidence >= kProposalSlack * data_.rules.least_evidence) worthy.emplace_back(-evidence, c);
    }
    std::ranges::sort(worthy);
    const auto best = std::ranges::find_if(worthy, [&](const auto& entry) {
      settled[entry.second] = true;
      return has_room_for(candidates[entry.second]);
    });
    if (best == worthy.end()) return false;
    const Partners chosen = candidates[best->second];
    model_.add(chosen, handicap(chosen));
    ++entries_[chosen];
    steps.accept(best->second);
  }
  return true;
}

bool NeighbourhoodSearch::fit_and_prune() {
  while (model_.fit()) {
    BackwardSteps steps(model_);
    for (std::size_t m = 0; m < model_.members.size(); ++m)
      note_miss(model_.members[m].partners, steps.evidence(m).value_or(0));
    if (!steps.drop_weakest(data_.rules.least_evidence)) return true;
    while (steps.drop_weakest(data_.rules.least_evidence)) continue;
    steps.apply();
  }
  return false;
}

// Leaves the model fitted, or returns false.
bool NeighbourhoodSearch::search(bool with_triples) {
  int fruitless = 0;
  for (int round = 0; round < kMaxRounds && fruitless < kMaxFruitlessRounds; ++round) {
    const std::vector<Member> before = model_.members;
    const bool more = step_forward(list_candidates(with_triples));
    if (model_.members.size() == before.size()) break;
    const std::vector<Member> proposed = model_.members;
    if (!fit_and_prune()) {
      incomplete_ = true;
      model_.restart_with(before);
      return model_.fit();
    }
    if (!std::ranges::equal(before, model_.members, {}, &Member::partners, &Member::partners)) continue;
    if (!more) break;
    ++fruitless;
    for (const Member& member : std::span(proposed).subspan(before.size()))
      entries_[member.partners] = kMaxEntries;
  }
  return true;
}

// Goes on dropping the weakest, so that one of two stand-ins for each other gets the credit for both.
std::vector<Finding> NeighbourhoodSearch::weigh_findings() {
  const double certain = 2 * std::log(static_cast<double>(data_.size())) + data_.rules.least_evidence + 10;
  std::vector<Finding> findings;
  findings.reserve(model_.members.size());
  for (const Member& member : model_.members) findings.push_back({member.partners, 0});
  BackwardSteps steps(model_);
  do {
    for (std::size_t m = 0; m < findings.size(); ++m)
      findings[m].evidence = std::max(findings[m].evidence, steps.evidence(m).value_or(0));
  } while (steps.drop_weakest(certain));
  for (const Finding& triple : findings) {  // an edge is at least as sure as a term that holds it
    for (Finding& edge : triple.partners.is_pair() ? std::span<Finding>() : findings) {
      if (edge.partners.is_pair() && triple.partners.holds(edge.partners.first))
        edge.evidence = std::max(edge.evidence, triple.evidence);
    }
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.evidence == 0; });
  return findings;
}

bool NeighbourhoodSearch::start(VariableId vertex) {
  entries_.clear();
  misses_.clear();
  incomplete_ = false;
  if (!data_.varies[vertex]) return false;
  model_.start(vertex);
  incomplete_ = model_.parameter_count() > kMaxVertexParameters || !model_.fit();
  return !incomplete_;
}

Neighbourhood NeighbourhoodSearch::select(VariableId vertex) {
  if (!start(vertex) || !search(false) || (data_.rules.three_way && !search(true)))
    return {{}, {}, incomplete_};
  Neighbourhood found{weigh_findings(), {}, incomplete_};
  for (const auto& [partners, evidence] : misses_) {
    if (!model_.has(partners)) found.near_misses.push_back({partners, evidence});
  }
  return found;
}

std::vector<Proposal> NeighbourhoodSearch::rank_absent_edges(VariableId vertex) {
  if (!start(vertex)) return {};
  const std::vector<Partners> candidates = list_candidates(false);
  ForwardSteps steps(model_, residuals_, candidates);
  std::vector<Proposal> proposals;
  proposals.reserve(candidates.size());
  for (std::size_t c = 0; c < candidates.size(); ++c) proposals.push_back(steps.test(c));
  std::ranges::stable_sort(proposals, std::greater(), &Proposal::evidence);
  return proposals;
}

}  // namespace hopfit
