find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
hopfit_module(io USES input parallel LIBRARIES hwy::hwy OpenMP::OpenMP_CXX pugixml::pugixml ZLIB::ZLIB)

# The report's style and scripts become strings of the library.
foreach(asset page.css tables.js network.js search.js)
  string(MAKE_C_IDENTIFIER ${asset} variable)
  file(READ report/assets/${asset} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/assets/${asset})
endforeach()
configure_file(report/assets/embedded.cpp.in report_assets.cpp @ONLY)
target_sources(hopfit_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
