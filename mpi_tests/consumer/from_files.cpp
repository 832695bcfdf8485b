#include <hopfit/learn.hpp>
#include <hopfit/pack.hpp>
#include <hopfit/use.hpp>
#include <iostream>

int main() {
  hopfit::PackOptions pack;
  pack.data.path = "rochdale.csv";
  pack.out = "rochdale.hpk";
  hopfit::pack(pack);

  hopfit::Session session;
  hopfit::LearnOptions learn;
  learn.data.path = pack.out;
  learn.output.path = "learned";
  std::cout << hopfit::learn(learn, session).edges << " edges\n";

  hopfit::QueryOptions query;
  query.use.model = learn.output.path;
  query.evidence.given = {"Child=yes"};
  for (const auto& marginal : hopfit::query(query).marginals) {
    std::cout << marginal.variable << ' ' << marginal.probabilities[0].second << '\n';
  }
}
