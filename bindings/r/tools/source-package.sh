#!/usr/bin/env bash
# source-package.sh FOLDER: leaves R's source package there. It installs the package once, to run the vignette.
# Needs the library's build packages, and Debian's: make r-base-core r-cran-cpp11 r-cran-knitr r-cran-rmarkdown
set -euo pipefail

package=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:?usage: source-package.sh FOLDER}"
cd "$1"
rm -f hopfit_*.tar.gz
# The compiler as CMake names it in the main build, so that a compiler cache serves both.
export HOPFIT_CMAKE_ARGS="-DCMAKE_CXX_COMPILER=${CXX:-c++} ${HOPFIT_CMAKE_ARGS:-}"
R CMD build "$package"
