if(HOPFIT_TESTS)
  # A linear programme is the tests' reference for whether an estimate exists.
  find_library(CLP_LIBRARY Clp REQUIRED)
endif()
hopfit_module(estimate USES region dense LIBRARIES Eigen3::Eigen hwy::hwy OpenMP::OpenMP_CXX
              TEST_LIBRARIES ${CLP_LIBRARY})
