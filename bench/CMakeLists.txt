# The programs that sweep.py runs: cmake --build build --target benchmarks
add_executable(time_library EXCLUDE_FROM_ALL time_library.cpp)
target_link_libraries(time_library PRIVATE hopfit::hopfit hopfit_settings)
# g++ 12 sees uninitialised strings in the members that a designated initialiser leaves out.
target_compile_options(time_library PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_executable(time_values EXCLUDE_FROM_ALL time_values.cpp)
target_link_libraries(time_values PRIVATE hopfit::io hopfit_settings)
add_executable(machine_limits EXCLUDE_FROM_ALL machine_limits.cpp)
target_link_libraries(machine_limits PRIVATE hopfit_settings)
target_compile_options(machine_limits PRIVATE -march=native)
add_custom_target(benchmarks DEPENDS hopfit time_library time_values machine_limits)
