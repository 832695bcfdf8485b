find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

hopfit_module(io USES data
              LIBRARIES hwy::hwy nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX pugixml::pugixml ZLIB::ZLIB
                        ${UTF8PROC_LIBRARY})
target_include_directories(hopfit_io SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
