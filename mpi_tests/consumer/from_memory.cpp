#include <hopfit/fit.hpp>
#include <iostream>

int main() {
  hopfit::Table table;
  table.columns = {{"smoke", {"no", "yes"}, {0, 0, 1, 1}}, {"cough", {"no", "yes"}, {0, 1, 0, 1}}};
  table.counts = {40, 20, 10, 30};
  hopfit::ModelOptions model;
  model.formula = "smoke * cough";

  hopfit::Session session;  // this machine's cores, without MPI
  for (const auto& parameter : hopfit::fit(table, model, {}, session).parameters) {
    std::cout << parameter.term << ' ' << parameter.estimate << '\n';
  }
}
