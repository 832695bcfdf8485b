find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
hopfit_module(cli USES api mpi LIBRARIES CLI11::CLI11 tomlplusplus::tomlplusplus)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(hopfit_cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(hopfit main.cpp)
target_link_libraries(hopfit PRIVATE hopfit_cli hopfit_settings)
set_target_properties(hopfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# SimGrid loads the program as a library, and looks up main().
set_target_properties(hopfit PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_options(hopfit PRIVATE -fPIC)
