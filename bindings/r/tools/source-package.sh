#!/usr/bin/env bash
# source-package.sh FOLDER      leaves R's source package there. It installs it once, to run the vignette
# source-package.sh --packages  lists the Debian packages that this needs, beyond the library's own
#
# It builds with the settings of build/, so a compiler cache that holds that build serves this one.
set -euo pipefail

if [[ ${1:?give a folder for the package} == --packages ]]; then
  echo make r-base-core r-cran-cpp11 r-cran-knitr r-cran-rmarkdown pandoc
  exit
fi
destination=$(realpath -m "$1")
cd "$(dirname "$0")/../../.."
package=$PWD/bindings/r
# shellcheck source=bindings/main-build.sh
source bindings/main-build.sh

mkdir -p "$destination"
cd "$destination"
rm -f hopfit_*.tar.gz
R CMD build "$package"
