#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "machine/parallel_for.hpp"
#include "review/pair_screen.hpp"
#include "review/patch_model.hpp"
#include "review/sections.hpp"
#include "structure/neighbourhood.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr const char* kAbsentEdges = "Missing edges";
constexpr std::size_t kListedEdges = 10;

struct WantedEdge {
  std::array<VariableId, 2> ends;
  TermTest test;
  double evidence;
};

struct EdgeRanking {
  std::vector<WantedEdge> edges;  // the most wanted first
  std::size_t vertices = 0;       // that were tested
  double pairs = 0;               // without an edge, among the patches' variables
};

using Proposals = std::vector<std::vector<Proposal>>;  // by vertex

// The evidence that is significant at 5% over all the pairs.
double demand_of(const EdgeRanking& ranking) { return std::log(ranking.pairs / 0.05); }

// Each vertex that was not screened is refitted, and tests the variables that go most with its residuals. Its
// pairs with screened variables join the screen's.
Proposals test_the_unscreened(const SearchData& data, const std::vector<bool>& tested, Screening& screening) {
  Proposals proposals(data.size());
  parallel_for_with(
      proposals.size(), [&] { return NeighbourhoodSearch(data); },
      [&](NeighbourhoodSearch& search, VariableId v) {
        if (tested[v] && !screening.is_screened[v]) proposals[v] = search.rank_absent_edges(v);
      });
  for (VariableId v = 0; v < data.size(); ++v) {
    for (const Proposal& own : proposals[v]) {
      if (screening.is_screened[own.partners.first])
        screening.pairs.push_back({{v, own.partners.first}, own.evidence});
    }
  }
  return proposals;
}

// By screened vertex: its partners in the pairs that might meet the demand, and in enough others to fill the
// list.
std::vector<std::vector<Partners>> shortlists_of(Screening screening, double demand) {
  constexpr std::size_t kMostPartners = 64;
  std::vector<ScreenedPair>& pairs = screening.pairs;
  std::ranges::stable_sort(pairs, std::greater(), &ScreenedPair::evidence);
  std::vector<std::vector<Partners>> lists(screening.is_screened.size());
  for (std::size_t i = 0; i < pairs.size() && (i < 2 * kListedEdges || pairs[i].evidence > 0.6 * demand);
       ++i) {
    for (const std::size_t end : {0, 1}) {
      const VariableId v = pairs[i].ends[end];
      if (screening.is_screened[v] && lists[v].size() < kMostPartners)
        lists[v].push_back({pairs[i].ends[1 - end]});
    }
  }
  return lists;
}

void test_shortlists(const SearchData& data, std::span<const std::vector<Partners>> lists,
                     Proposals& proposals) {
  parallel_for_with(
      proposals.size(), [&] { return VertexModel(data); },
      [&](VertexModel& model, VariableId v) {
        if (lists[v].empty()) return;
        model.start(v);
        if (!model.fit()) return;
        Residuals residuals;
        residuals.assign(model);
        ForwardSteps steps(model, residuals, lists[v]);
        for (std::size_t c = 0; c < lists[v].size(); ++c) proposals[v].push_back(steps.test(c));
      });
}

Proposals propose_edges(const PatchModel& patch, const SearchData& data, EdgeRanking& ranking) {
  std::vector<bool> tested(data.size());
  for (VariableId v = 0; v < data.size(); ++v)
    tested[v] = !patch.is_border[v] && data.varies[v] && data.required.degree(v) + 1 < data.size();
  Screening screening = screen_pairs(data, tested);
  Proposals proposals = test_the_unscreened(data, tested, screening);
  for (VariableId v = 0; v < data.size(); ++v)
    ranking.vertices += screening.is_screened[v] || !proposals[v].empty() ? 1 : 0;
  test_shortlists(data, shortlists_of(std::move(screening), demand_of(ranking)), proposals);
  return proposals;
}

// A pair keeps the weaker of its two ends' tests. A variable that lacks one neighbour also goes with that
// one's neighbours, but their own tests allow for it.
EdgeRanking rank_edges(const Distribution& model, const Dataset& data) {
  const PatchModel patch(model.terms, 2);
  SearchRules rules;
  for (TermId t = 0; t < patch.terms.size(); ++t) rules.required.push_back(patch.terms[t]);
  const SearchData search(data.source->load(patch.variables), data.weights, std::move(rules));
  const auto size = static_cast<double>(search.size());
  EdgeRanking ranking{.edges = {},
                      .pairs = size * (size - 1) / 2 - static_cast<double>(search.required.edge_count())};
  const Proposals proposals = propose_edges(patch, search, ranking);
  for (VariableId v = 0; v < proposals.size(); ++v) {
    for (const Proposal& forth : proposals[v]) {
      const VariableId u = forth.partners.first;
      const auto back = std::ranges::find(proposals[u], Partners{v}, &Proposal::partners);
      if (u < v || back == proposals[u].end()) continue;
      const Proposal& weaker = forth.evidence < back->evidence ? forth : *back;
      ranking.edges.push_back({{patch.variables[v], patch.variables[u]}, weaker.test, weaker.evidence});
    }
  }
  std::ranges::stable_sort(ranking.edges, std::greater(), &WantedEdge::evidence);
  return ranking;
}

ReportCheck absent_edges_check(const ModelContent& fitted, const EdgeRanking& ranking) {
  const double demand = demand_of(ranking);
  const auto wanted =
      std::ranges::count_if(ranking.edges, [&](const WantedEdge& edge) { return edge.evidence > demand; });
  if (wanted == 0) {
    return {ReportCheck::Verdict::kFine, kAbsentEdges,
            fmt::format("No pair without an edge shows a dependence, at 5% over all the pairs tested.{}",
                        std::isnan(fitted.record.statistics.p_value)
                            ? " The deviance cannot be tested, so only pairs were checked: hopfit learn "
                              "--three-way looks for terms of three."
                            : ""),
            kForPairs};
  }
  return {
      ReportCheck::Verdict::kAttention, kAbsentEdges,
      fmt::format("The data show a dependence in {} without an edge, most clearly in {}.",
                  counted(wanted, "pair"), quote(term_title(fitted.model, ranking.edges[0].ends))),
      kForStructure,
      fitted.record.selection.is_null()
          ? "Add that edge and fit again, or let hopfit learn choose them."
          : learning_advice(fitted, "To keep that edge, run hopfit learn with it in a file for --require.")};
}

std::string absent_edges_caption(const Distribution& model, const EdgeRanking& ranking) {
  const std::string scope = fmt::format(", among {} of the {}", grouped_digits(ranking.vertices),
                                        counted(model.variables.size(), "variable"));
  return fmt::format(
      "The smallest p-values of approximate score tests, each given the pair's neighbours{}. With so many "
      "pairs, only a p below "
      "{:.1g} is beyond chance.",
      ranking.vertices < model.variables.size() ? scope : "", 0.05 / ranking.pairs);
}

}  // namespace

void review_absent_edges(const ModelContent& fitted, const Dataset& data, bool are_rows_dependent,
                         ReportContent& content) {
  const Distribution& model = fitted.model;
  const auto leave_unchecked = [&](const char* why) {
    content.checks.push_back({ReportCheck::Verdict::kUnchecked, kAbsentEdges, why});
  };
  if (are_rows_dependent) return leave_unchecked("The tests assume independent rows, and these are not.");
  if (!model.impossible.empty()) return leave_unchecked("The tests do not allow for impossible cells.");
  const EdgeRanking ranking = model.terms.size() == 0 ? EdgeRanking() : rank_edges(model, data);
  if (ranking.edges.empty())
    return leave_unchecked(ranking.pairs == 0 ? "The model has every edge." : "No pair could be tested.");
  content.checks.push_back(absent_edges_check(fitted, ranking));
  DataPanel panel{"absent", "Tests of the pairs without an edge", absent_edges_caption(model, ranking)};
  panel.table.columns = {"Pair", "χ²", "df", "p"};
  for (const WantedEdge& edge :
       std::span(ranking.edges).first(std::min(ranking.edges.size(), kListedEdges))) {
    panel.table.rows.push_back({term_title(model, edge.ends), fmt::format("{:.1f}", edge.test.chi_square),
                                fmt::format("{:g}", edge.test.df), p_value_text(std::exp(-edge.evidence))});
  }
  content.panels.push_back(std::move(panel));
}

}  // namespace hopfit
