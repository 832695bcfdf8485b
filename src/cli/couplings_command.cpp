#include "api/with_settings.hpp"
#include "cli/figures.hpp"
#include "cli/fit_summary.hpp"
#include "cli/use_options.hpp"
#include "options/family_options.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

void print_strongest(const Frame& pairs) {
  if (pairs.rows() > 0) fmt::print("\nThe likeliest contacts that are not near in the sequence:\n");
  for (std::size_t row = 0; row < pairs.rows(); ++row) {
    fmt::print("  {:>6} {:>6}  {:7.3f}\n", pairs.get<std::string>("first")[row],
               pairs.get<std::string>("second")[row], pairs.get<double>("score")[row]);
  }
}

void print_couplings(const CouplingsSummary& summary, const Session& session, const std::string& folder) {
  fmt::print("Fitted {} to {} ({} effective), in {} on {}.\nThe objective is {}.\n",
             counted(summary.variables, "site"), counted(summary.sequences, "sequence"),
             grouped_digits(summary.observations), duration(summary.seconds), resources_of(session),
             decimals(summary.objective, 1));
  print_strongest(summary.strongest);
  print_notes(summary.notes);
  fmt::print("\nThe model is in {}, and contacts.csv there ranks every pair.\n", folder);
  print_warnings(summary.warnings);
}

}  // namespace

Command couplings_command() {
  Command command("couplings", "Fit a Potts model to a protein or RNA alignment, and rank its contacts");
  command.details = "The defaults are EVcouplings' settings for plmc.";
  command.needs = "--out DIR";
  auto& options = command.state<CouplingsOptions>();
  command.option("ALIGNMENT", options.alignment, "FASTA, A2M, A3M or Stockholm, gzipped or not").required();
  add_output_options(command, options.output);
  add_family_options(command, options.family);
  add_resume_option(command, options.output.resume);
  command.example("hopfit couplings DHFR.a2m --focus DYR_ECOLI --out dhfr");
  command.example("hopfit couplings PF00014.sto.gz --gaps level --refine --out kunitz");
  command.run = [&options](Invocation& call) {
    const CouplingsSummary summary = couplings(options, call.session, call.settings);
    print_couplings(summary, call.session, options.output.path);
    return summary.converged ? kExitDone : kExitFailed;
  };
  return command;
}

}  // namespace hopfit::cli
