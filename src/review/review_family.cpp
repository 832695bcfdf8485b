#include "review/review_family.hpp"

#include <algorithm>

#include "family/alphabets.hpp"
#include "family/contacts.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// Each site's weighted share of sequences that have a gap there.
std::vector<double> gap_shares(const Family& family) {
  const std::uint8_t gap = LetterCodes(family.sites.letters)['-'];
  const std::vector<double> weights = family.weights();
  const double total = family.effective_sequences();
  std::vector<double> shares(family.sites.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    for (std::size_t site = 0; site < shares.size(); ++site)
      shares[site] += family.sequences.row(row)[site] == gap ? weights[row] / total : 0;
  }
  return shares;
}

ReportCheck check_settling(const FamilyFit& fit) {
  const std::string steps = counted(fit.iterations, "iteration");
  if (fit.converged)
    return {ReportCheck::Verdict::kFine, "The fit", fmt::format("It settled after {}.", steps)};
  return {ReportCheck::Verdict::kAttention, "The fit", fmt::format("It had not settled after {}.", steps), 0,
          "Raise --max-iterations."};
}

ReportCheck check_depth(const Family& family) {
  const double depth = family.effective_sequences() / static_cast<double>(family.sites.size());
  const std::string text = fmt::format("There are {:.1f} effective sequences for each site.", depth);
  if (depth >= 1) return {ReportCheck::Verdict::kFine, "Depth", text};
  return {ReportCheck::Verdict::kAttention, "Depth",
          text + " With so few, even the best pairs are often not contacts.", 0,
          "Search for more distant relatives."};
}

ReportCheck check_gaps(const Sites& sites, const std::vector<double>& shares) {
  NameList sparse;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    if (shares[site] > 0.5) sparse.add(sites.label(site));
  }
  if (sparse.count() == 0) return {ReportCheck::Verdict::kFine, "Gaps", "No site is mostly gaps."};
  return {ReportCheck::Verdict::kNote, "Gaps",
          fmt::format("Most sequences have a gap at {}, whose pairs rest on the others: {}.",
                      counted(sparse.count(), "site"), sparse.text())};
}

ReportCheck check_generator(const FamilyFit& fit) {
  if (fit.refined)
    return {ReportCheck::Verdict::kFine, "Sampling", "The model was refined for drawing sequences."};
  return {ReportCheck::Verdict::kAside, "Sampling",
          "A pseudo-likelihood fit is a poor generator. To draw sequences, fit it with --refine."};
}

std::string family_verdict(const Family& family, const ContactMap& map) {
  if (!family.fit.converged) return "The fit had not settled, so do not rely on these pairs.";
  const auto clear =
      std::ranges::count_if(map.pairs, [&](const auto& pair) { return pair.score > map.noise; });
  if (clear == 0) return "No pair of distant sites stands out from the noise.";
  return fmt::format("{}{} of distant sites {} out from the noise.",
                     clear == std::ssize(map.pairs) ? "At least " : "", counted(clear, "pair"),
                     clear == 1 ? "stands" : "stand");
}

ResultTable contact_rows(const Family& family, const std::vector<double>& gaps) {
  using enum ResultTable::Kind;
  constexpr std::size_t kMostRows = 1000;
  const Sites& sites = family.sites;
  ResultTable table{"contacts", "The best pairs",
                    "Those of the map. The model's contacts.csv has every pair."};
  table.columns = {{"pair", kText},      {"residues", kText}, {"apart", kNumber},
                   {"gaps, %", kNumber}, {"score", kNumber},  {"", kBar}};
  for (const auto& [i, j, score] : distant_contacts(family, std::min(sites.size(), kMostRows))) {
    table.rows.push_back(
        {{i, j},
         {sites.label(i) + " " + sites.label(j), std::to_string(sites.positions[j] - sites.positions[i]),
          fmt::format("{:.0f}", 100 * std::max(gaps[i], gaps[j])), fmt::format("{:.3f}", score)},
         {score, std::min(score, 0.0), std::max(score, 0.0)}});
  }
  if (!sites.focus.residues.empty()) return table;
  table.columns.erase(table.columns.begin() + 1);
  for (ResultTable::Row& row : table.rows) row.cells.erase(row.cells.begin());
  return table;
}

}  // namespace

ContactMap map_contacts(const Family& family) {
  // Chance scores are skewed: with real families' columns shuffled, the highest was up to 1.7 times the
  // lowest.
  constexpr double kSkew = 2;
  const Sites& sites = family.sites;
  ContactMap map{
      sites.positions.front(), sites.positions.back(), kLeastSeparation,
      std::max(0.0, -kSkew * std::ranges::min(contact_scores(family.potts), {}, &Contact::score).score)};
  for (const auto& [i, j, score] : distant_contacts(family, sites.size()))
    map.pairs.push_back(
        {sites.positions[i], sites.positions[j], score, sites.label(i) + " × " + sites.label(j)});
  return map;
}

ReportContent review_family(const ModelContent& content, const ContactMap& map) {
  const Family& family = *content.family;
  const std::vector<double> gaps = gap_shares(family);
  ReportContent report;
  report.facts = {
      fmt::format("{} of {}", counted(family.sites.size(), "site"), alphabet_name(family.sites.letters)),
      counted(family.sequences.rows(), "sequence"),
      grouped_digits(family.effective_sequences()) + " effective",
      fmt::format("coupling ridge {:g}", family.fit.coupling_ridge)};
  if (!family.sites.focus.name.empty()) report.facts.push_back("focus " + family.sites.focus.name);
  report.verdict = family_verdict(family, map);
  report.checks = {check_settling(family.fit), check_depth(family), check_gaps(family.sites, gaps),
                   check_generator(family.fit)};
  report.notes = content.summary.notes;
  if (!map.pairs.empty()) report.tables.push_back(contact_rows(family, gaps));
  return report;
}

}  // namespace hopfit
