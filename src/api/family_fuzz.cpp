#include <algorithm>
#include <cmath>

#include "family/coded_sequences.hpp"
#include "family/family_content.hpp"
#include "family/mutants.hpp"
#include "io/alignment/alignment_file.hpp"
#include "io/alignment/mutant_list.hpp"
#include "testing/fuzz.hpp"

// An input is an alignment whose focus is `a`, a tilde, and a list of mutants.
namespace hopfit {
namespace {

testing::FuzzSeeds family_seeds() {
  return {">a/2-6\nAcD-EF\n>b\nAEFGH\n>c\nA.XFG-\n~# scan\nA2G\n\"D4W,F6Y\"\nC3A\nE5*\n",
          "# STOCKHOLM 1.0\na GAC.U\nb GU-AT\n#=GC RF xxx.x\n//\n~mutant;effect\nG1A:U4C;0,5\nwt;0\n"};
}

void check_family(std::string_view input) {
  const std::size_t cut = std::min(input.find('~'), input.size());
  FitSummary summary;
  Family family =
      code_family(parse_alignment(TextInput("family.a3m", input.substr(0, cut))), {.focus = "a"}, summary);
  const LetterMatrix& coded = family.sequences;
  const auto is_letter = [&](std::uint8_t code) { return code < coded.levels || code == LetterMatrix::kGap; };
  testing::ensure(std::ranges::all_of(coded.letters, is_letter), "letters are levels");
  testing::ensure(family.weights().size() == coded.rows(), "every sequence has a weight");
  if (coded.sites > 50) return;
  PottsModel& potts =
      family.potts = {coded.sites, coded.levels, std::vector<float>(coded.sites * coded.levels, 1), {}};
  potts.couplings.assign(potts.pair_count() * potts.table_size(), 2);
  const MutantQuery query{.list =
                              parse_mutant_list("list.txt", input.substr(std::min(cut + 1, input.size())))};
  const MutantEffects effects = mutants(family_content(std::move(family), summary), query);
  for (const double effect : effects.table.get<double>("effect"))
    testing::ensure(effect == 0 || std::isnan(effect), "a flat model has no effects");
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(Family, hopfit::family_seeds(), hopfit::check_family)
