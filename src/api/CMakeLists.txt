hopfit_module(api USES learn LIBRARIES OpenMP::OpenMP_CXX)
