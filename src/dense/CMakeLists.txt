hopfit_module(dense USES inference LIBRARIES Eigen3::Eigen hwy::hwy OpenMP::OpenMP_CXX)
