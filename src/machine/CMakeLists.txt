hopfit_module(machine LIBRARIES OpenMP::OpenMP_CXX)
