#include "hopfit/simulate.hpp"

#include <fmt/core.h>

#include <functional>
#include <numeric>

#include "api/row_checkpoint.hpp"
#include "api/with_settings.hpp"
#include "fit/run_record.hpp"
#include "hopfit/error.hpp"
#include "io/dataset/data_writer.hpp"
#include "io/file/output_file.hpp"
#include "io/file/output_folder.hpp"
#include "io/graph/graph_file.hpp"
#include "io/models/exports.hpp"
#include "io/models/model_folder.hpp"
#include "io/packed/writer.hpp"
#include "model/graph.hpp"
#include "use/operations.hpp"
#include "use/simulate.hpp"

namespace hopfit {
namespace {

void check_simulation(const SimulateOptions& options) {
  if (options.model.lattice.empty() == options.model.graph.empty())
    throw InputError("give exactly one of --lattice and --graph");
  if (options.model.periodic && options.model.lattice.empty())
    throw InputError("--periodic applies only to --lattice");
  check_design(options);
}

NamedGraph named_lattice(const ModelOptions& options) {
  const std::vector<std::size_t> sides = parse_lattice(options.lattice);
  NamedGraph lattice{{}, lattice_edges(sides, options.periodic)};
  lattice.names.resize(std::accumulate(sides.begin(), sides.end(), std::size_t{1}, std::multiplies()));
  for (std::size_t v = 0; v < lattice.names.size(); ++v) lattice.names[v] = fmt::format("V{}", v + 1);
  return lattice;
}

NamedGraph graph_of(const SimulateOptions& options) {
  NamedGraph graph =
      options.model.graph.empty() ? named_lattice(options.model) : read_graph(options.model.graph);
  if (graph.names.empty())
    throw InputError(fmt::format("{} has no vertices; list at least one edge", options.model.graph));
  if (const std::size_t order = parse_order(options.model.order); order != 2) {
    graph.edges = Graph(graph.names.size(), graph.edges).cliques(order);
  }
  return graph;
}

// Replacing a folder keeps the files that are no part of a model, and these rows would be another model's.
void refuse_stale_rows(const std::filesystem::path& other_format) {
  if (!exists(other_format)) return;
  throw InputError(fmt::format("{} would be left beside a model that it did not come from; remove it first",
                               other_format.string()));
}

}  // namespace

SampleSummary simulate(const SimulateOptions& options) { return simulate(options, Json::object()); }

SampleSummary simulate(const SimulateOptions& options, const Json& settings) {
  check_simulation(options);
  OutputFolder out({.path = options.output.path, .force = options.output.force, .resume = true},
                   {"model.txt", options.packed ? "data.hpk" : "data.csv"});
  refuse_stale_rows(std::filesystem::path(options.output.path) / (options.packed ? "data.csv" : "data.hpk"));
  NamedGraph graph = graph_of(options);
  const Distribution truth = random_truth(std::move(graph.names), graph.edges, options);
  RunIdentity identity =
      identity_of_rows("simulate", truth, {.seed = options.seed, .sweeps = options.sweeps});
  identity["--rows"] = std::to_string(options.rows);
  if (options.output.force && !options.output.resume) std::filesystem::remove(out.checkpoint());
  const RowCheckpoint checkpoint(out.checkpoint(), std::move(identity), options.output.resume);
  const Sample drawn = draw_true_rows(truth, options);

  write_model_folder(truth, out.staging());
  write_generators(truth, out.staging() / "model.txt");
  if (options.packed) {
    write_packed(out.staging() / "data.hpk", truth.variables, drawn.columns);
  } else {
    write_data_csv(out.staging() / "data.csv", truth.variables, drawn.columns);
  }
  SampleSummary summary = summarise_sample(truth, drawn);
  Json run = begin_run_record(settings);
  run.add("rows", options.rows)
      .add("variables", summary.variables)
      .add("parameters", truth.parameters.size());
  run.add("sampler",
          Json::object({{"exact", summary.exact}, {"sweeps", summary.sweeps}, {"mixed", summary.mixed}}));
  write_file(out.staging() / "run.json", run.dump());
  out.commit();
  return summary;
}

}  // namespace hopfit
