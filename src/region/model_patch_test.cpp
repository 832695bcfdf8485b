#include "region/model_patch.hpp"

#include <gtest/gtest.h>

#include <random>

#include "model/bytes.hpp"
#include "region/partition.hpp"

namespace hopfit {
namespace {

// A ring with random chords and triples, a few levels, and names that are not in the variables' order.
struct TangledModel {
  explicit TangledModel(unsigned seed) : random(seed) {
    constexpr VariableId kSize = 300;
    Generators generators;
    for (VariableId v = 0; v < kSize; ++v) {
      variables.push_back({std::to_string(random()), std::vector<std::string>(1 + random() % 4)});
      const auto near = [&] { return static_cast<VariableId>((v + 1 + random() % 6) % kSize); };
      generators.push_back({v, near()});
      if (random() % 3 == 0) generators.push_back({v, near(), near()});
      if (random() % 8 == 0) generators.push_back({v, static_cast<VariableId>(random() % kSize)});
    }
    terms = TermSet::generated_by(level_counts(variables), generators);
    graph = Graph(terms);
  }

  std::vector<bool> some_variables() {
    std::vector<bool> chosen(variables.size());
    for (auto&& flag : chosen) flag = random() % 10 == 0;
    return chosen;
  }

  std::mt19937 random;
  std::vector<Variable> variables;
  TermSet terms;
  Graph graph;
};

TEST(ModelPatch, GivesTheRegionsOfTheWholeModel) {
  std::size_t shrunk = 0;
  for (unsigned trial = 0; trial < 16; ++trial) {
    TangledModel model(trial);
    const RegionRules rules{model.terms,
                            model.graph,
                            model.variables,
                            model.some_variables(),
                            static_cast<int>(trial % 4),
                            1000,
                            Budget(trial < 8 ? 1 : 0.001, 1000, 300),
                            trial % 3 == 0,
                            model.some_variables(),
                            model.some_variables()};
    const Frequencies frequencies = uniform_frequencies(model.terms);
    const Partition partition = partition_vertices(rules);
    BatchPlanner planner(rules, frequencies);
    PatchCutter cutter(rules, frequencies);
    for (std::size_t batch = 0; batch < partition.costs.size(); ++batch) {
      const auto patch = cutter.cut(partition.batches[batch], model.variables.size());
      if (!patch) continue;
      const PlannedPatch planned = plan_patch(*patch);
      EXPECT_EQ(to_bytes(planned.regions), to_bytes(planner.plan(partition.batches[batch]))) << trial;
      EXPECT_EQ(patch->variables[planned.places.back()], planned.regions.variables.back());
      shrunk += planned.regions.shrunk.size();
    }
  }
  EXPECT_GT(shrunk, 100);
}

}  // namespace
}  // namespace hopfit
