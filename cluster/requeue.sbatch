#!/bin/bash
# A run longer than the time limit: two minutes before the limit it stops with a checkpoint, and the job goes
# back in the queue to resume, until it is finished. The arguments are hopfit's, with --out among them:
#
#     sbatch --time=04:00:00 cluster/requeue.sbatch fit data.hpk --lattice 1000x1000 --out model
#
# Set HOPFIT if the program is not on PATH, and HOPFIT_LAUNCHER=mpirun where 'srun --mpi=list' has no pmix.
#SBATCH --job-name=hopfit
#SBATCH --nodes=3
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

out=
previous=
for word in "$@"; do
  case $previous in --out | --per-row) out=$word ;; esac
  case $word in --out=* | --per-row=*) out=${word#*=} ;; esac
  previous=$word
done
checkpoint=$(realpath -m -- "${out:?give --out, or --per-row for score, among the arguments}").unfinished/checkpoint
checkpoint_size() { stat -c %s -- "$checkpoint" 2>/dev/null || echo 0; }
size_at_start=$(checkpoint_size)

export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}
# So that a rank's threads have all its cores, in Open MPI 4 and 5.
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
read -ra launcher <<<"${HOPFIT_LAUNCHER:-srun --mpi=pmix --kill-on-bad-exit}"
"${launcher[@]}" "${HOPFIT:-$(command -v hopfit || echo build/hopfit)}" "$@" --resume &
child=$!

# Both srun and mpirun pass SIGUSR1 on to the ranks. The first wait also ends when that signal arrives.
warned=false
trap 'warned=true; kill -USR1 "$child"' USR1
status=0
wait "$child" || status=$?
if $warned; then wait "$child" && status=0 || status=$?; fi

# Launchers do not always pass on exit code 75, so the checkpoint decides. A job that got no further than the
# last one is not requeued: it would go round for ever.
if [[ -e $checkpoint ]] && { $warned || ((status == 0)); }; then status=75; fi
if ((status == 75 && $(checkpoint_size) > size_at_start)); then
  echo "Requeueing job $SLURM_JOB_ID to resume from $checkpoint"
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
