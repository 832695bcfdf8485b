#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "machine/parallel_for.hpp"
#include "review/patch_model.hpp"
#include "review/sections.hpp"
#include "structure/neighbourhood.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr const char* kAbsentEdges = "Missing edges";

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

std::vector<std::vector<Proposal>> propose_edges(const PatchModel& patch, const SearchData& data) {
  std::vector<std::vector<Proposal>> proposals(data.size());
  parallel_for_with(
      proposals.size(), [&] { return NeighbourhoodSearch(data); },
      [&](NeighbourhoodSearch& search, VariableId v) {
        if (!patch.is_border[v] && data.required.degree(v) + 1 < data.size())
          proposals[v] = search.rank_absent_edges(v);
      });
  return proposals;
}

// A pair keeps the weaker of its two ends' tests. A variable that lacks one neighbour also goes with that
// one's neighbours, but their own tests allow for it.
EdgeRanking rank_edges(const Distribution& model, const Dataset& data) {
  const PatchModel patch(model.terms, 2);
  SearchRules rules;
  for (TermId t = 0; t < patch.terms.size(); ++t) rules.required.push_back(patch.terms[t]);
  const SearchData search(data.source->load(patch.variables), data.weights, std::move(rules));
  const auto proposals = propose_edges(patch, search);
  const auto size = static_cast<double>(search.size());
  EdgeRanking ranking{.edges = {},
                      .pairs = size * (size - 1) / 2 - static_cast<double>(search.required.edge_count())};
  for (VariableId v = 0; v < proposals.size(); ++v) {
    ranking.vertices += proposals[v].empty() ? 0 : 1;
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

std::string p_value_text(double evidence) {
  const double p = std::exp(-evidence);
  return p < 1e-99 ? "< 1e-99" : fmt::format("{:.2g}", p);
}

ReportCheck absent_edges_check(const Distribution& model, const EdgeRanking& ranking) {
  const double demand = std::log(ranking.pairs / 0.05);
  const auto wanted =
      std::ranges::count_if(ranking.edges, [&](const WantedEdge& edge) { return edge.evidence > demand; });
  if (wanted == 0)
    return {ReportCheck::Verdict::kFine, kAbsentEdges,
            "The data want none, at 5% over all the pairs tested."};
  return {ReportCheck::Verdict::kAttention, kAbsentEdges,
          fmt::format("The data want {}, at 5% over all the pairs tested, and {} most. Add that one and fit "
                      "again, or try hopfit learn.",
                      counted(wanted, "more edge"), quote(term_title(model, ranking.edges[0].ends)))};
}

std::string absent_edges_caption(const Distribution& model, const EdgeRanking& ranking) {
  const std::string scope = fmt::format(", among {} of the {}", grouped_digits(ranking.vertices),
                                        counted(model.variables.size(), "variable"));
  return fmt::format(
      "Approximate score tests of each pair, given its neighbours{}. With so many pairs, only a p below "
      "{:.1g} is beyond chance.",
      ranking.vertices < model.variables.size() ? scope : "", 0.05 / ranking.pairs);
}

}  // namespace

void review_absent_edges(const Distribution& model, const Dataset& data, bool are_rows_dependent,
                         ReportContent& content) {
  constexpr std::size_t kListedEdges = 10;
  const auto leave_unchecked = [&](const char* why) {
    content.checks.push_back({ReportCheck::Verdict::kUnchecked, kAbsentEdges, why});
  };
  if (are_rows_dependent) return leave_unchecked("The tests assume independent rows, and these are not.");
  if (!model.impossible.empty()) return leave_unchecked("The tests do not allow for impossible cells.");
  const EdgeRanking ranking = model.terms.size() == 0 ? EdgeRanking() : rank_edges(model, data);
  if (ranking.edges.empty())
    return leave_unchecked(ranking.pairs == 0 ? "The model has every edge." : "No pair could be tested.");
  content.checks.push_back(absent_edges_check(model, ranking));
  DataPanel panel{"absent", "Edges that the data want", absent_edges_caption(model, ranking)};
  panel.table.columns = {"Pair", "χ²", "df", "p"};
  for (const WantedEdge& edge :
       std::span(ranking.edges).first(std::min(ranking.edges.size(), kListedEdges))) {
    panel.table.rows.push_back({term_title(model, edge.ends), fmt::format("{:.1f}", edge.test.chi_square),
                                fmt::format("{:g}", edge.test.df), p_value_text(edge.evidence)});
  }
  content.panels.push_back(std::move(panel));
}

}  // namespace hopfit
