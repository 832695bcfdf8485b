hopfit_module(api USES estimate parallel LIBRARIES OpenMP::OpenMP_CXX)
