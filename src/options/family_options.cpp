#include "options/family_options.hpp"

namespace hopfit {

void add_family_options(OptionTable& command, FamilyOptions& options) {
  command.option("--focus NAME", options.focus, "The sequence whose residues are the sites, and number them");
  command.choice("--alphabet KIND", options.alphabet,
                 {{"auto", Alphabet::kAuto},
                  {"protein", Alphabet::kProtein},
                  {"rna", Alphabet::kRna},
                  {"dna", Alphabet::kDna}},
                 "The letters; a sequence with any other is dropped");
  command.choice("--gaps RULE", options.gaps, {{"ignore", Gaps::kIgnore}, {"level", Gaps::kLevel}},
                 "Whether a gap is passed over, or is one more letter");
  command.option("--identity SHARE", options.identity, "Sequences that agree so much share one weight");
  command.option("--equal-weights", options.equal_weights, "Give every sequence the weight 1");
  command.option("--coupling-ridge L", options.coupling_ridge,
                 "The penalty on the couplings [0.01 (letters - 1) (sites - 1)]");
  command.option("--field-ridge L", options.field_ridge, "The penalty on the fields");
  command.option("--tolerance T", options.tolerance,
                 "The share of the objective that may be left to gain; 0 leaves it to the solver");
  command.option("--max-iterations N", options.max_iterations, "The most steps; 0 leaves it to the solver");
  command.option("--refine", options.refine,
                 "Go on until the model's draws have the alignment's frequencies");
  command.option("--seed S", options.seed, "The seed of the refinement");
}

Json settings_of(FamilyOptions options) {
  OptionTable table;
  add_family_options(table, options);
  return table.settings();
}

}  // namespace hopfit
