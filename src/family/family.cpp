#include "family/family.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "family/alphabets.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

Json sites_record(const Sites& sites) {
  std::vector<std::size_t> from_one = sites.columns;
  for (std::size_t& column : from_one) ++column;
  const Focus& focus = sites.focus;
  Json record = Json::object({{"letters", sites.letters},
                              {"width", sites.width},
                              {"columns", from_one},
                              {"positions", sites.positions}});
  if (focus.residues.empty()) return record;
  return record.add(
      "focus", Json::object({{"name", focus.name}, {"residues", focus.residues}, {"start", focus.start}}));
}

bool are_sound(const Sites& sites) {
  const auto ascend = [](const auto& list) {
    return std::ranges::adjacent_find(list, std::greater_equal()) == list.end();
  };
  const auto is_residue = [&](int position) {
    return sites.focus.has(position) && sites.letters.find(sites.focus.at(position)) != std::string::npos;
  };
  return is_alphabet(sites.letters) && sites.size() >= 2 && sites.positions.size() == sites.size() &&
         ascend(sites.columns) && ascend(sites.positions) && sites.columns.back() < sites.width &&
         (sites.focus.residues.empty() || std::ranges::all_of(sites.positions, is_residue));
}

Sites recorded_sites(const Json& record) {
  Sites sites{record["letters"].string(), static_cast<std::size_t>(recorded_count(record["width"]))};
  for (const Json& column : record["columns"].items()) sites.columns.push_back(recorded_count(column) - 1);
  for (const Json& position : record["positions"].items())
    sites.positions.push_back(recorded_count(position));
  if (const Json& focus = record["focus"]; !focus.is_null())
    sites.focus = {focus["name"].string(), focus["residues"].string(), recorded_count(focus["start"])};
  if (!are_sound(sites)) reject("the letters, columns, positions and focus of its sites do not agree");
  return sites;
}

}  // namespace

int recorded_count(const Json& value) {
  const double number = value.number();
  if (!(number >= 0 && number < 2e9) || number != std::floor(number)) reject("{} is no count", number);
  return static_cast<int>(number);
}

std::vector<double> Family::weights() const {
  std::vector<double> weights;
  weights.reserve(sequences.rows());
  for (const std::uint32_t count : neighbours) {
    if (count > 0) weights.push_back(1.0 / count);
  }
  return weights;
}

double Family::effective_sequences() const {
  const std::vector<double> each = weights();
  return std::accumulate(each.begin(), each.end(), 0.0);
}

void record_family(const Family& family, Json& run) {
  const FamilyFit& fit = family.fit;
  run.add("sequences", family.sequences.rows());
  run.add("dropped_sequences", family.neighbours.size() - family.sequences.rows());
  run.add("effective_sequences", family.effective_sequences()).add("identity_threshold", fit.identity);
  run.add("field_ridge", fit.field_ridge).add("coupling_ridge", fit.coupling_ridge);
  run.add("objective", fit.objective).add("iterations", fit.iterations);
  run.add("converged", fit.converged).add("refined", fit.refined).add("sites", sites_record(family.sites));
}

Family family_from_record(const Json& run) {
  Family family{recorded_sites(run["sites"]), {}};
  family.sequences.sites = family.potts.sites = family.sites.size();
  family.sequences.levels = family.potts.levels = family.sites.letters.size();
  family.fit = {run["identity_threshold"].number(),
                run["field_ridge"].number(),
                run["coupling_ridge"].number(),
                run["objective"].number(),
                recorded_count(run["iterations"]),
                run["converged"].boolean(),
                run["refined"].boolean()};
  return family;
}

}  // namespace hopfit
