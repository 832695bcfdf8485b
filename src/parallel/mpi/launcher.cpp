#include "parallel/mpi/launcher.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "hopfit/error.hpp"
#include "machine/cores.hpp"
#include "parallel/mpi/slurm_task.hpp"

namespace hopfit {
namespace {

std::string environment_text(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// A step without pmix leaves alone the variables that it inherits from one that had it.
bool is_another_steps_pmix() {
  const std::string space = environment_text("PMIX_NAMESPACE");
  return space.starts_with("slurm.pmix.") &&
         space != fmt::format("slurm.pmix.{}.{}", environment_text("SLURM_JOB_ID"),
                              environment_text("SLURM_STEP_ID"));
}

// mpirun's variables come first: inside a SLURM job its ranks also inherit those of the srun that it used.
std::optional<Launcher> read_launcher_variables() {
  using enum Launcher::Kind;
  const auto step_size = environment_number("SLURM_STEP_NUM_TASKS");
  if (const auto rank = environment_number("OMPI_COMM_WORLD_RANK")) {
    return Launcher{kOpenMpi, *rank, environment_number("OMPI_COMM_WORLD_SIZE")};
  }
  const bool by_srun = step_size && std::getenv("MPI_LOCALNRANKS") == nullptr;
  if (by_srun && only_inherits_step_variables()) return {};
  if (const auto rank = environment_number("PMI_RANK"))
    return Launcher{by_srun ? kSlurmPmi : kPmi, *rank, environment_number("PMI_SIZE")};
  if (const auto rank = environment_number("PMIX_RANK"); rank && !is_another_steps_pmix())
    return Launcher{kPmix, *rank, step_size};
  if (step_size) return Launcher{kSlurmPlain, environment_number("SLURM_PROCID").value_or(0), step_size};
  return {};
}

}  // namespace

std::optional<Launcher> Launcher::detect() {
  const auto use_mpi = environment_number("HOPFIT_MPI");
  if (use_mpi == 0) return {};
  const auto launcher = read_launcher_variables();
  if (use_mpi == 1)
    return Launcher{Kind::kTrusted, launcher ? launcher->rank : 0, launcher ? launcher->size : 1};
  return launcher && launcher->size == 1 ? std::nullopt : launcher;
}

bool Launcher::is_foreign(bool built_with_open_mpi) const {
  return built_with_open_mpi && (kind == Kind::kPmi || kind == Kind::kSlurmPmi || kind == Kind::kSlurmPlain);
}

std::string Launcher::mismatch(const std::string& library) const {
  const bool by_srun = kind == Kind::kSlurmPmi || kind == Kind::kSlurmPlain || kind == Kind::kPmix;
  return fmt::format(
      "the launcher of these {} processes does not belong to the MPI that hopfit was built with ({}). Use "
      "that MPI's mpirun{}. Set HOPFIT_MPI=1 to try this launcher anyway, or HOPFIT_MPI=0 to run separate "
      "copies",
      size.value_or(1), library,
      by_srun ? ", or srun with the right --mpi (pmix for Open MPI, pmi2 for MPICH)" : "");
}

void Launcher::refuse(const std::string& reason) const {
  if (rank != 0) std::exit(0);
  throw InputError(reason);
}

}  // namespace hopfit
