#!/bin/bash
# One node: hopfit uses the job's cores as threads, and needs no launcher. The arguments are hopfit's:
#
#     sbatch cluster/one-node.sbatch fit data.csv --graph graph.csv --out model
#
# Options before the script's name replace those below. Set HOPFIT if the program is not on PATH.
#SBATCH --job-name=hopfit
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
set -euo pipefail

exec "${HOPFIT:-$(command -v hopfit || echo build/hopfit)}" "$@"
