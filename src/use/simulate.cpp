#include "use/simulate.hpp"

#include <algorithm>
#include "inference/random.hpp"
#include "inference/random_model.hpp"
#include "input/structure.hpp"
#include "model/limits.hpp"
#include "parallel/crew.hpp"
#include "text/wording.hpp"
#include "use/operations.hpp"

namespace hopfit {

void check_design(const SimulateOptions& options) {
  constexpr double kLargestStrength = 100;
  if (options.levels < 2 || options.levels > kMaxLevels) {
    throw InputError(fmt::format("--levels is {}; give a number from 2 to {}", options.levels, kMaxLevels));
  }
  if (!(options.strength >= 0 && options.strength <= kLargestStrength)) {
    throw InputError(
        fmt::format("--strength is {}; give a number from 0 to {}", options.strength, kLargestStrength));
  }
}

Distribution random_truth(std::vector<std::string> names, const Generators& generators,
                          const SimulateOptions& options) {
  Distribution model;
  model.terms = TermSet::generated_by(std::vector<std::uint32_t>(names.size(), options.levels), generators);
  model.parameters =
      random_parameters(model.terms, options.strength, options.sum_to_zero, random_bits(~options.seed, 1));
  std::vector<std::string> levels(options.levels);
  for (std::size_t level = 0; level < levels.size(); ++level) levels[level] = std::to_string(level);
  for (std::string& name : names) model.variables.push_back({std::move(name), levels});
  return model;
}

// A small junction tree is quicker than Gibbs sampling. A large one is for when the chains do not mix.
Sample draw_true_rows(const Distribution& truth, const SimulateOptions& options) {
  constexpr double kSmallTree = 1e6;
  require_room_for_rows(truth.terms, options.rows);
  SampleRequest request{options.rows, options.seed, {}, kSmallTree, options.sweeps};
  request.max_cells_unmixed = cells_in(UseOptions().memory);
  request.only_if_mixed = options.sweeps == 0;
  Sample drawn = draw_sample(truth, request);
  if (drawn.columns.rows() > 0) return drawn;
  throw RunError(
      fmt::format("Gibbs chains on this model had not mixed after {} sweeps, least of all at {}, so the rows "
                  "would not follow it; lower --strength, or give --sweeps to take the risk",
                  2 * drawn.mixing->lag, quote(truth.variables[drawn.mixing->slowest].name)));
}

Simulation simulate(const std::vector<std::string>& names, const Terms& terms, const SimulateOptions& options,
                    Session& session) {
  const ActiveSession scope(session);
  check_design(options);
  const Header header("the list of names", names, {});
  const TermsContent& asked = TermsContent::of(terms);
  if (asked.impossible) reject("a random model has no structural zeros; leave them out");
  const Structure structure = asked.bind(header);
  if (structure.columns.empty()) reject("the terms have no variable; name some");
  header.require_distinct(structure.columns);
  std::vector<std::string> used(structure.columns.size());
  std::ranges::transform(structure.columns, used.begin(), [&](ColumnId c) { return names[c]; });
  ModelContent truth;
  truth.model = random_truth(std::move(used), structure.generators, options);
  truth.lists_generators = true;
  summarise_estimates(truth.model, truth.summary);
  Draws draws = as_draws(truth.model, draw_true_rows(truth.model, options));
  return {std::move(draws), std::move(truth).into_value()};
}

}  // namespace hopfit
