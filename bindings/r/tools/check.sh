#!/usr/bin/env bash
# check.sh [TARBALL]: lints the package, and runs R CMD check --as-cran in a temporary folder without a network.
# Needs what source-package.sh does, and Debian's:
#   r-cran-lintr r-cran-testthat r-cran-haven r-cran-igraph r-cran-matrix r-cran-tibble qpdf
# With CMAKE_CXX_COMPILER_LAUNCHER=ccache, and the main build's -DHOPFIT_WERROR in HOPFIT_CMAKE_ARGS, it compiles
# only the bindings.
set -euo pipefail

package=$(cd "$(dirname "$0")/.." && pwd)
root=$(cd "$package/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if (($# > 0)); then cp "$1" "$work"; else "$package/tools/source-package.sh" "$work"; fi
cd "$work"

export HOPFIT_PROGRAM=${HOPFIT_PROGRAM:-$root/build/hopfit} HOPFIT_SHARED_DIR=${HOPFIT_SHARED_DIR:-$root/../shared}
export HOPFIT_CMAKE_ARGS="-DCMAKE_CXX_COMPILER=${CXX:-c++} ${HOPFIT_CMAKE_ARGS:-}"
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# The check reads the repositories' lists of packages too, so it is given an empty one.
mkdir -p repository/src/contrib
touch repository/src/contrib/PACKAGES
printf 'options(repos = c(CRAN = "file://%s/repository"))\n' "$work" >profile.R
export R_PROFILE_USER=$work/profile.R R_CRAN_WEB=file://$work/repository R_CRAN_SRC=file://$work/repository
R CMD check --as-cran --no-manual hopfit_*.tar.gz || true
cat hopfit.Rcheck/tests/testthat.Rout* 2>/dev/null || cat hopfit.Rcheck/00install.out
grep -E '^Status: (OK|[0-9]+ NOTEs?)$' hopfit.Rcheck/00check.log

# lintr looks names up in the installed package.
R_LIBS=$work/hopfit.Rcheck Rscript -e 'lints <- lintr::lint_package(commandArgs(TRUE))' \
  -e 'print(lints)' -e 'quit(status = length(lints) > 0)' "$package"
