#!/bin/bash
# Many nodes: one rank on each, with a thread for each of its cores. The arguments are hopfit's:
#
#     sbatch --nodes=16 --cpus-per-task=32 cluster/many-nodes.sbatch fit data.hpk --lattice 1000x1000 --out model
#
# Set HOPFIT if the program is not on PATH, and HOPFIT_LAUNCHER=mpirun where 'srun --mpi=list' has no pmix.
#SBATCH --job-name=hopfit
#SBATCH --nodes=3
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
set -euo pipefail

# Since SLURM 22.05, srun does not inherit --cpus-per-task. hopfit never takes more threads than that.
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}
# So that a rank's threads have all its cores, in Open MPI 4 and 5.
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
read -ra launcher <<<"${HOPFIT_LAUNCHER:-srun --mpi=pmix --kill-on-bad-exit}"
exec "${launcher[@]}" "${HOPFIT:-$(command -v hopfit || echo build/hopfit)}" "$@"
