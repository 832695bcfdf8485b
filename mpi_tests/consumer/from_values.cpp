#include <hopfit/files.hpp>
#include <hopfit/learn.hpp>
#include <iostream>

int main() {
  hopfit::DataOptions file;
  file.path = "rochdale.csv";
  const hopfit::Data data = hopfit::read_data(file);

  hopfit::Session session;  // this machine's cores, without MPI
  const hopfit::Model chosen = hopfit::fit(data, hopfit::Terms::formula("Child * Age"), {}, session);
  std::cout << "log_odds_ratio " << chosen.estimates().back() << '\n';

  const hopfit::Model learned = hopfit::learn(data, {}, {}, session);
  std::cout << "score " << *hopfit::score(learned, data, {}, session).mean_log_likelihood << '\n';
  hopfit::save_model(learned, "saved");
}
