#include <algorithm>
#include <cmath>

#include "io/models/uai.hpp"
#include "testing/fuzz.hpp"

// An input is a UAI model, a tilde, and evidence.
namespace hopfit {
namespace {

testing::FuzzSeeds uai_seeds() {
  return {"MARKOV\n3\n2 3 1\n2\n2 1 0\n1 2\n6\n1 0.5 0 2e-3 4 1\n1\n2~1 1 2",
          "BAYES\r\n2\r\n2 2\r\n2\r\n1 0\r\n2 0 1\r\n2 0.4 0.6\r\n4 0.1 0.9 1 0~0",
          "MARKOV 2 2 2 0~2\n1 1\n0 1\n"};
}

void check_uai(std::string_view input) {
  const std::size_t cut = std::min(input.find('~'), input.size());
  const Distribution model = parse_uai(input.substr(0, cut), "model.uai");
  testing::ensure(model.parameters.size() == model.terms.parameter_count(), "every parameter has a value");
  testing::ensure(std::ranges::all_of(model.parameters, [](double x) { return std::isfinite(x); }),
                  "values are finite");
  const auto evidence =
      parse_uai_evidence(input.substr(std::min(cut + 1, input.size())), "evidence", model.terms);
  for (VariableId v = 0; v < model.variables.size(); ++v) {
    testing::ensure(evidence.at(v) == kMissingLevel || evidence[v] < model.terms.levels(v),
                    "evidence is a level");
  }
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(Uai, hopfit::uai_seeds(), hopfit::check_uai)
