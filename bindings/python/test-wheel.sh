#!/usr/bin/env bash
# test-wheel.sh FOLDER        lints the package, and tests the wheel in that folder, in a new environment
# test-wheel.sh FOLDER --git  then also installs HEAD from its git URL, and runs the README's example with that
# test-wheel.sh --packages    lists the Debian packages that this needs
#
# The tests compare with build/hopfit, or with the program that HOPFIT_PROGRAM names.
set -euo pipefail

if [[ ${1:?give the folder of the wheel} == --packages ]]; then
  echo git flake8 mypy python3-venv python3-numpy python3-pandas python3-networkx python3-sklearn
  exit
fi
wheel=$(realpath "$1"/hopfit-*.whl)
cd "$(dirname "$0")/../.."
root=$PWD
export HOPFIT_PROGRAM=${HOPFIT_PROGRAM:-$root/build/hopfit} PYTHONDONTWRITEBYTECODE=1
unset PYTHONPATH
# shellcheck source=bindings/main-build.sh
source bindings/main-build.sh

flake8 setup.py bindings/python
mypy --disallow-untyped-defs --disallow-incomplete-defs --ignore-missing-imports bindings/python/hopfit

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# install NAME WHAT: the new environment sees Debian's numpy, pandas and pip.
install() {
  /usr/bin/python3 -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-build-isolation --no-index "$2"
}

install from-wheel "$wheel"
HOPFIT_BUNDLED=1 from-wheel/bin/python -m unittest discover -s "$root/bindings/python/tests" -p '*_test.py'

if [[ ${2:-} == --git ]]; then
  install from-git "git+file://$root@$(git -C "$root" rev-parse HEAD)"
  from-git/bin/python "$root/bindings/python/tests/examples_test.py"
fi
