#include "api/with_settings.hpp"
#include "cli/fit_summary.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command fit_command() {
  Command command("fit", "Fit a model to data");
  command.needs = "(--model FILE | --formula TEXT | --graph FILE | --lattice RxC) --out DIR";
  auto& options = command.state<FitOptions>();
  auto& dry_run = command.state<bool>();
  command.option("DATA", options.data.path, "A CSV file of rows or cell counts, or a packed file").required();
  add_model_options(command, options.model);
  command.option("--structural-zeros FILE", options.model.structural_zeros,
                 "Impossible cells, for --method exact");
  add_output_options(command, options.output);
  add_estimator_options(command, options.estimator);
  add_data_options(command, options.data);
  add_cluster_options(command, options.output, options.ship);
  command.option("--dry-run", dry_run, "Only predict the time, the memory and a useful number of ranks");
  command.example("hopfit fit survey.csv --formula '.^2' --out model");
  command.example("hopfit fit table.csv --model terms.txt --count n --hops 3 --out model");
  command.example("mpirun -n 16 hopfit fit images.hpk --lattice 1000x1000 --out model");
  command.run = [&options, &dry_run](Invocation& call) {
    if (dry_run) {
      print_forecast(forecast_fit(options, call.session), call.session);
      return kExitDone;
    }
    const FitSummary summary = fit(options, call.session, call.settings);
    print_summary(summary, call.session, options.output.path);
    return summary.converged ? kExitDone : kExitFailed;
  };
  return command;
}

}  // namespace hopfit::cli
