find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
hopfit_module(io USES input parallel LIBRARIES hwy::hwy OpenMP::OpenMP_CXX pugixml::pugixml ZLIB::ZLIB)
