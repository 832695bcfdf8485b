hopfit_module(api USES parallel LIBRARIES OpenMP::OpenMP_CXX)
