#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"
#include "hopfit/use.hpp"
#include "options/shared_options.hpp"

// Options and messages of the commands that take a MODEL or draw rows.
namespace hopfit::cli {

void add_groups_option(Command& command, std::string& path);
void add_model_argument(Command& command, std::string& path);
/// --memory and --seed.
void add_use_options(Command& command, UseOptions& options);
void add_evidence_options(Command& command, EvidenceOptions& options);

/// On standard error, which keeps JSON on standard output clean.
void print_notes_aside(std::span<const std::string> notes);
void print_warnings(std::span<const std::string> warnings);
/// Says how rows were drawn, and warns if they may be wrong.
void print_sampling(const SampleSummary& summary);

}  // namespace hopfit::cli
