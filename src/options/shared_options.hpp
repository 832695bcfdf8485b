#pragma once

#include "hopfit/learn.hpp"
#include "hopfit/options.hpp"
#include "hopfit/use.hpp"
#include "options/option_table.hpp"

// The groups of options that several commands have.
namespace hopfit {

/// How to read the data. The command adds the path itself, as DATA or --data.
void add_data_options(OptionTable& command, DataOptions& options);
void add_group_options(OptionTable& command, std::string& by, unsigned& resamples);
void add_model_options(OptionTable& command, ModelOptions& options);
void add_estimator_options(OptionTable& command, EstimatorOptions& options);
void add_selection_options(OptionTable& command, SelectionOptions& options);
void add_format_option(OptionTable& command, ExportFormat& format);
void add_computing_options(OptionTable& command, double& memory, std::uint64_t& seed);
void add_sweeps_option(OptionTable& command, int& sweeps);
/// The options of a call on values, as run.json records them.
Json settings_of(EstimatorOptions estimator, std::optional<SelectionOptions> selection = {});
/// --out DIR and --force.
void add_output_options(OptionTable& command, OutputOptions& options);
/// --force, for a command that writes one file.
void add_force_option(OptionTable& command, bool& force);
void add_resume_option(OptionTable& command, bool& resume);
/// --resume and --ship, for commands that run batches.
void add_cluster_options(OptionTable& command, OutputOptions& output, Ship& ship);

}  // namespace hopfit
