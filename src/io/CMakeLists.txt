find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

hopfit_module(io USES data LIBRARIES hwy::hwy nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX pugixml::pugixml ZLIB::ZLIB)
target_include_directories(hopfit_io SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
