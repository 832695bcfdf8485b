hopfit_module(estimate USES region LIBRARIES Eigen3::Eigen hwy::hwy OpenMP::OpenMP_CXX)
