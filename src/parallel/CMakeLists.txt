hopfit_module(parallel USES text LIBRARIES OpenMP::OpenMP_CXX WITHOUT "mpi/")
