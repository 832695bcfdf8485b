#include <algorithm>
#include <cmath>

#include "io/models/model_folder.hpp"
#include "testing/fuzz.hpp"

// An input is variables.csv, a tilde, and parameters.csv.
namespace hopfit {
namespace {

testing::FuzzSeeds folder_seeds() {
  return {
      "variable,level\na,0\na,1\nb\\:c,x\nb\\:c,\"y,z\"\nb\\:c,\\=w\nd,\n~"
      "term,levels,estimate,std_error,status\na,1,0.5,NA,ok\na:b\\:c,\"1:y,z\",-2e-3,1,boundary\n",
      "level;variable\n0;a\n1;a\n0;b\n1;b\n0;c\n1;c\n~estimate;term;levels\n1,5;c:b:a;1:1:1\n"};
}

void check_folder(std::string_view input) {
  const std::size_t cut = std::min(input.find('~'), input.size());
  const Distribution model =
      read_model_tables(TextInput("variables.csv", input.substr(0, cut)),
                        TextInput("parameters.csv", input.substr(std::min(cut + 1, input.size()))));
  testing::ensure(model.parameters.size() == model.terms.parameter_count(), "every parameter has a value");
  testing::ensure(model.terms.levels() == level_counts(model.variables), "the terms know the levels");
  testing::ensure(std::ranges::all_of(model.parameters, [](double x) { return std::isfinite(x); }),
                  "values are finite");
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(ModelFolder, hopfit::folder_seeds(), hopfit::check_folder)
