# What libhopfit.a links against, both in this build and where the package is installed.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
