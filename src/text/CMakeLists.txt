find_package(nlohmann_json 3.10 REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

hopfit_module(text USES data LIBRARIES nlohmann_json::nlohmann_json ${UTF8PROC_LIBRARY})
target_include_directories(hopfit_text SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
