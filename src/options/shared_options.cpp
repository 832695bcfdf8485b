#include "options/shared_options.hpp"

#include "hopfit/error.hpp"

namespace hopfit {
namespace {

/// What --method can name. A radius of 0 means that the word does not fix one.
struct MethodChoice {
  Method method = Method::kAuto;
  int hops = 0;

  bool operator==(const MethodChoice&) const = default;
};

void add_method_options(OptionTable& command, EstimatorOptions& options) {
  auto& named = command.state<MethodChoice>();
  named = {options.method, options.method == Method::kHops ? options.hops : 0};
  auto& hops = command.state<std::optional<int>>();
  command
      .choice("--method NAME", named,
              {
                  {"auto", {Method::kAuto}},
                  {"two-hop", {Method::kHops, 2}},
                  {"one-hop", {Method::kHops, 1}},
                  {"pseudo", {Method::kPseudo}},
                  {"exact", {Method::kExact}},
                  {"bp", {Method::kBp}},
                  {"joint-pseudo", {Method::kJointPseudo}},
              },
              "The estimator")
      .rival_in("method");
  command.option("--hops K", hops, "Regions of any radius, in place of --method").rival_in("method");
  command.after_parsing.emplace_back([&, earlier = named] {
    if (hops == 0) throw InputError("--hops is 0; give at least 1, or --method pseudo");
    if ((hops && named.method != Method::kAuto && named.hops != *hops) ||
        (earlier.method != Method::kAuto && named != earlier)) {
      throw InputError("--method and --hops name different estimators; give one of them");
    }
    if (hops) named = {Method::kHops, *hops};
    options.method = named.method;
    if (named.hops > 0) options.hops = named.hops;
  });
}

}  // namespace

void add_data_options(OptionTable& command, DataOptions& options) {
  command.option("--count COLUMN", options.count, "The column of whole-number frequencies");
  command.option("--weights COLUMN", options.weights, "The column of survey weights");
  command.option("--cluster COLUMN", options.cluster, "Rows with one label in it may depend on each other");
  command.option("--strata COLUMN", options.strata, "A survey's strata, in which the clusters are nested");
  command.choice("--dependence RULE", options.dependence,
                 {{"auto", Dependence::kAuto}, {"none", Dependence::kNone}, {"serial", Dependence::kSerial}},
                 "Whether neighbouring rows depend on each other, as in a time series");
  command.option("--columns LIST", options.columns, "Use only these columns: names, ranges and globs");
  command.option("--drop LIST", options.drop, "Leave these columns out");
  command.option("--levels LIST=A,B,C", options.levels, "These columns' levels, in order; may be repeated");
  command.option("--baseline NAME=LEVEL", options.baselines, "A variable's baseline level; may be repeated");
  command.option("--ordinal LIST", options.ordinal, "Rating scales, whose edges are products of their ranks");
  command.option("--numeric LIST", options.numeric, "Covariates, whose edges are linear in their values");
  command.choice("--trend SHAPE", options.trend,
                 {{"quadratic", Trend::kQuadratic}, {"linear", Trend::kLinear}},
                 "The products in an edge between ordinal variables");
  command.option("--na TOKENS", options.na, "What stands for a missing value [empty, NA, N/A, NaN, ?]")
      .comma_separated();
  command.option("--empty LABEL", options.empty, "An empty cell is this level, not a missing value");
  command.choice("--case RULE", options.letter_case,
                 {{"auto", LetterCase::kAuto}, {"fold", LetterCase::kFold}, {"keep", LetterCase::kKeep}},
                 "Whether labels that differ only in letter case, or as 1.1 and 1.10 do, are one level");
  command.option("--no-header", options.no_header, "The first line is data; the variables are V1, V2, ...");
  command.option("--encoding NAME", options.encoding, "The data's encoding: any name that iconv knows");
}

void add_group_options(OptionTable& command, std::string& by, unsigned& resamples) {
  command.option("--by COLUMN", by, "The column of the groups");
  command.option("--resamples B", resamples, "Resamples, for the overall and the adjusted p-values");
}

void add_model_options(OptionTable& command, ModelOptions& options) {
  command.option("--model FILE", options.model, "One generator a line, its variables separated by commas")
      .rival_in("terms");
  command.option("--formula TEXT", options.formula, "Terms as in R: 'a*b + b*c*d', or '.^2' for all pairs")
      .rival_in("terms");
  command.option("--graph FILE", options.graph, "A graph of the variables").rival_in("terms");
  command.option("--graph-base N", options.graph_base,
                 "The number of a graph's first vertex, 0 or 1, if unclear");
  command.option("--order K", options.order,
                 "A graph's terms: its cliques up to size K, or 'cliques' for all");
  command.option("--lattice RxC", options.lattice, "A lattice over the columns in order, last index fastest")
      .rival_in("terms");
  command.option("--periodic", options.periodic, "Join the lattice's opposite sides");
}

void add_estimator_options(OptionTable& command, EstimatorOptions& options) {
  add_method_options(command, options);
  command.choice("--solver NAME", options.solver, {{"auto", Solver::kAuto}, {"ipf", Solver::kIpf}},
                 "IPF finished by Newton steps, or IPF alone");
  command.choice("--merge RULE", options.merge,
                 {{"weighted", Merge::kWeighted},
                  {"mean", Merge::kMean},
                  {"best", Merge::kBest},
                  {"owner", Merge::kOwner}},
                 "How regions' estimates of a term combine");
  command.choice("--missing RULE", options.missing,
                 {{"auto", Missing::kAuto}, {"available", Missing::kAvailable}, {"em", Missing::kEm}},
                 "How missing values are handled");
  command.option("--ridge L", options.ridge, "Strength of a Gaussian prior on every term");
  command.option("--main-ridge L", options.main_ridge, "Its strength on the main effects, if that differs");
  command.option("--budget B", options.budget,
                 "The cost allowed for one region, as a multiple of the default");
  command.option("--tolerance T", options.tolerance,
                 "Stop when a step changes no parameter by more; 0 means 1e-7");
  command.option("--max-iterations N", options.max_iterations,
                 "The most steps of one fit; 0 leaves it to the solver");
  command.option("--refine", options.refine, "Refine the merged model on the full likelihood");
  command.option("--seed S", options.seed, "The seed of any random step");
}

void add_selection_options(OptionTable& command, SelectionOptions& options) {
  command.option("--lfdr Q", options.lfdr, "Sparsity: the chance that the weakest edge kept is false")
      .rival_in("sparsity");
  command
      .option("--validation FILE", options.validation,
              "Held-out data, whose score chooses the sparsity and the ridge")
      .rival_in("sparsity");
  command.choice("--combine RULE", options.combine,
                 {{"mean", Combine::kMean}, {"and", Combine::kAnd}, {"or", Combine::kOr}},
                 "How the evidence at an edge's two ends combines");
  command.option("--max-degree D", options.max_degree, "The most neighbours that a variable may have");
  command.option("--require FILE", options.require, "A graph of edges that must be in the model");
  command.option("--forbid FILE", options.forbid, "A graph of edges that must not");
  command.option("--three-way", options.three_way, "Look for three-way terms too");
  command.option("--bootstrap B", options.bootstrap,
                 "Half-samples, for the stability of edges and centralities");
  command.option("--structural-zeros FILE", options.structural_zeros,
                 "Impossible cells; the fit is then exact");
}

void add_format_option(OptionTable& command, ExportFormat& format) {
  command.choice("--format F", format,
                 {{"uai", ExportFormat::kUai},
                  {"graphml", ExportFormat::kGraphMl},
                  {"dot", ExportFormat::kDot},
                  {"qgraph", ExportFormat::kQgraph},
                  {"sum-to-zero", ExportFormat::kSumToZero},
                  {"spin", ExportFormat::kSpin},
                  {"plmc", ExportFormat::kPlmc},
                  {"couplings", ExportFormat::kCouplings},
                  {"svg", ExportFormat::kSvg}},
                 "A model, its graph, its weight matrix, its parameters or its figure");
}

void add_computing_options(OptionTable& command, double& memory, std::uint64_t& seed) {
  command.option("--memory GB", memory, "The memory that exact inference may use");
  command.option("--seed S", seed, "The seed of the random numbers");
}

void add_sweeps_option(OptionTable& command, int& sweeps) {
  command.option("--sweeps K", sweeps, "Gibbs sweeps a row, where draws are not exact; 0 measures the need");
}

Json settings_of(EstimatorOptions estimator, std::optional<SelectionOptions> selection) {
  OptionTable table;
  if (selection) add_selection_options(table, *selection);
  add_estimator_options(table, estimator);
  Json settings = table.settings();
  if (settings["method"].is_null()) settings.set("method", "auto").set("hops", estimator.hops);
  return settings;
}

void add_output_options(OptionTable& command, OutputOptions& options) {
  command.option("--out DIR", options.path, "The model folder to write");
  command.option("--force", options.force, "Replace a finished model");
}

void add_force_option(OptionTable& command, bool& force) {
  command.option("--force", force, "Replace a file that this command did not write");
}

void add_resume_option(OptionTable& command, bool& resume) {
  command.option("--resume", resume, "Go on from the checkpoint, if there is one");
}

void add_cluster_options(OptionTable& command, OutputOptions& output, Ship& ship) {
  add_resume_option(command, output.resume);
  command.choice("--ship WHAT", ship,
                 {{"auto", Ship::kAuto}, {"tables", Ship::kTables}, {"columns", Ship::kColumns}},
                 "What the master sends to workers");
}

}  // namespace hopfit
