hopfit_module(inference USES data LIBRARIES hwy::hwy OpenMP::OpenMP_CXX)
