find_package(MPI REQUIRED COMPONENTS CXX)
# Debian's own Python is the one that has its numpy, whichever comes first on PATH.
find_program(HOPFIT_PYTHON python3 HINTS /usr/bin REQUIRED)

add_executable(batch_probe batch_probe.cpp)
target_link_libraries(batch_probe PRIVATE hopfit_io hopfit_mpi hopfit_settings MPI::MPI_CXX)

set(environment
  HOPFIT_PROGRAM=$<TARGET_FILE:hopfit>
  HOPFIT_BATCH_PROBE=$<TARGET_FILE:batch_probe>
  HOPFIT_MPIEXEC=${MPIEXEC_EXECUTABLE}
  HOPFIT_SHARED_DIR=${HOPFIT_SHARED_DIR}
  PYTHONDONTWRITEBYTECODE=1)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REGEX REPLACE "_test$" "" name ${name})
  add_test(NAME program.${name} COMMAND ${HOPFIT_PYTHON} ${script} --verbose)
  set_tests_properties(program.${name} PROPERTIES
    LABELS program TIMEOUT 1200 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endforeach()
