hopfit_module(dense USES data LIBRARIES Eigen3::Eigen hwy::hwy OpenMP::OpenMP_CXX)
