#!/usr/bin/env bash
# check.sh FOLDER      runs R CMD check --as-cran on the source package there, outside the checkout, and lints it
# check.sh --packages  lists the Debian packages that this needs, beyond those of source-package.sh
#
# The tests compare with build/hopfit, or with the program that HOPFIT_PROGRAM names. No other host is asked.
set -euo pipefail

if [[ ${1:?give the folder of the source package} == --packages ]]; then
  echo r-cran-lintr r-cran-testthat r-cran-haven r-cran-igraph r-cran-matrix r-cran-psych r-cran-tibble qpdf devscripts
  exit
fi
tarball=$(realpath "$1"/hopfit_*.tar.gz)
cd "$(dirname "$0")/../../.."
package=$PWD/bindings/r
export HOPFIT_PROGRAM=${HOPFIT_PROGRAM:-$PWD/build/hopfit} HOPFIT_SHARED_DIR=${HOPFIT_SHARED_DIR:-$PWD/../shared}
# shellcheck source=bindings/main-build.sh
source bindings/main-build.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# The check reads the repositories' lists of packages too, so it is given an empty one.
mkdir -p repository/src/contrib
touch repository/src/contrib/PACKAGES
printf 'options(repos = c(CRAN = "file://%s/repository"))\n' "$work" >profile.R
export R_PROFILE_USER=$work/profile.R R_CRAN_WEB=file://$work/repository R_CRAN_SRC=file://$work/repository
R CMD check --as-cran --no-manual "$tarball" || true
sed -n '/^> test_check/,$p' hopfit.Rcheck/tests/testthat.Rout* || cat hopfit.Rcheck/00install.out
grep -E '^Status: (OK|[0-9]+ NOTEs?)$' hopfit.Rcheck/00check.log

# shellcheck disable=SC2016  # the backquotes are Markdown's
sed -n '/^```r$/,/^```$/{/^```/!p}' "$package/../../README.md" >readme.R
test -s readme.R
R_LIBS=$work/hopfit.Rcheck Rscript readme.R >/dev/null

# The manual's examples.
awk '/^```/ { is_r = $0 == "```r"; next } is_r' "$package/../../docs/r.md" >manual.R
R_LIBS=$work/hopfit.Rcheck Rscript manual.R >manual.out

# lintr looks names up in the installed package.
R_LIBS=$work/hopfit.Rcheck Rscript -e 'lints <- lintr::lint_package(commandArgs(TRUE))' \
  -e 'print(lints)' -e 'quit(status = length(lints) > 0)' "$package"
