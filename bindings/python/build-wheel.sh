#!/usr/bin/env bash
# build-wheel.sh FOLDER      leaves a wheel for /usr/bin/python3 there, which needs nothing but numpy
# build-wheel.sh --packages  lists the Debian packages that this needs, beyond the library's own
#
# It builds in build-python/ with the settings of build/, so a compiler cache that holds that build serves this one.
set -euo pipefail

if [[ ${1:?give a folder for the wheel} == --packages ]]; then
  echo python3-dev python3-pip python3-setuptools python3-wheel pybind11-dev patchelf
  exit
fi
destination=$(realpath -m "$1")
cd "$(dirname "$0")/../.."
# shellcheck source=bindings/main-build.sh
source bindings/main-build.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf build-python/setuptools # which would keep a module that has since been removed
/usr/bin/python3 -m pip wheel --quiet --no-build-isolation --no-deps --no-index --wheel-dir "$work" .
mkdir -p "$destination"
rm -f "$destination"/hopfit-*.whl
/usr/bin/python3 bindings/python/bundle.py "$work"/hopfit-*.whl "$destination"
ls "$destination"/hopfit-*.whl
