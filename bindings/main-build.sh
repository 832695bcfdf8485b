# shellcheck shell=bash
# Sourced at the top of the checkout: puts the compiler and flags of build/, if there is one, in CMAKE_ARGS.
if [[ -f build/CMakeCache.txt ]]; then
  CMAKE_ARGS="$(sed -nE "s/^(HOPFIT_WERROR|CMAKE_CXX_(FLAGS|COMPILER|COMPILER_LAUNCHER)):[A-Z]+=(.+)/'-D\1=\3'/p" \
    build/CMakeCache.txt | tr '\n' ' ')${CMAKE_ARGS:-}"
  export CMAKE_ARGS
fi
