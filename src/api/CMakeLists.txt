hopfit_module(api USES structure parallel LIBRARIES OpenMP::OpenMP_CXX)
