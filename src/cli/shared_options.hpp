#pragma once

#include "cli/command.hpp"
#include "hopfit/options.hpp"

// The groups of options that several commands have.
namespace hopfit::cli {

/// How to read the data. The command adds the path itself, as DATA or --data.
void add_data_options(Command& command, DataOptions& options);
void add_model_options(Command& command, ModelOptions& options);
void add_estimator_options(Command& command, EstimatorOptions& options);
/// --out DIR and --force.
void add_output_options(Command& command, OutputOptions& options);
/// --force, for a command that writes one file.
void add_force_option(Command& command, bool& force);
/// --resume and --ship, for commands that run batches.
void add_cluster_options(Command& command, OutputOptions& output, Ship& ship);

}  // namespace hopfit::cli
