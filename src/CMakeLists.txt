# The libraries go into the Python and R packages' shared objects as they are, at no cost in speed.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_library(hopfit_settings INTERFACE)
target_compile_options(hopfit_settings INTERFACE $<$<NOT:$<PLATFORM_ID:Darwin>>:-fno-semantic-interposition>)
target_include_directories(hopfit_settings INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Eigen's threaded products depend on the thread count, and estimates must not.
target_compile_definitions(hopfit_settings INTERFACE
  EIGEN_DONT_PARALLELIZE HOPFIT_VERSION="${PROJECT_VERSION}")
# Kernels are built for AVX-512, AVX2, NEON and plain code. Tiles hold vectors in arrays, which SVE forbids.
target_compile_definitions(hopfit_settings INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_options(hopfit_settings INTERFACE
  -Wall -Wextra -Wshadow -fno-math-errno $<$<BOOL:${HOPFIT_WERROR}>:-Werror>)
# g++ 12 sees overlapping copies in plain std::string sums (GCC bug 105329).
target_compile_options(hopfit_settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
target_link_libraries(hopfit_settings INTERFACE fmt::fmt)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(hopfit_settings INTERFACE FMT_DEPRECATED_HEAVY_CORE)  # fmt::format in <fmt/core.h>
  # g++ sees writes through a null pointer in a branch of its number formatting that is never taken.
  target_compile_options(hopfit_settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
endif()
# A parent project that sets no build type would otherwise get kernels many times slower.
target_compile_options(hopfit_settings INTERFACE "$<$<CONFIG:>:-O3;-DNDEBUG>")
if(HOPFIT_FUZZ)
  target_compile_options(hopfit_settings INTERFACE -fsanitize=fuzzer-no-link)
endif()
if(HOPFIT_SANITIZE OR HOPFIT_FUZZ)
  target_compile_options(hopfit_settings INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(hopfit_settings INTERFACE -fsanitize=address,undefined)
endif()

# Fails the build of hopfit_NAME if one of `files` includes a header of a folder that is not among `uses`, or
# among those that they use in turn.
function(hopfit_enforce_layers name uses files)
  file(RELATIVE_PATH layers ${CMAKE_CURRENT_FUNCTION_LIST_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(used ${uses})
    get_property(below GLOBAL PROPERTY hopfit_layers_of_${used})
    list(APPEND layers ${used} ${below})
  endforeach()
  list(REMOVE_DUPLICATES layers)
  set_property(GLOBAL PROPERTY hopfit_layers_of_${name} ${layers})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package/check_layers.cmake)
  add_custom_command(OUTPUT layers.checked DEPENDS ${script} ${files} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-Dlayers=${layers}" -P ${script} -- ${files}
    COMMAND ${CMAKE_COMMAND} -E touch layers.checked
    COMMENT "Checking what ${name} includes")
  target_sources(hopfit_${name} PRIVATE layers.checked)
endfunction()

# Makes the current folder the library hopfit_NAME, and its *_test.cpp and *_fuzz.cpp files the program
# NAME_test. With HOPFIT_FUZZ, each *_fuzz.cpp is a libFuzzer program instead.
# USES names the folders that it may call; LIBRARIES and TEST_LIBRARIES are third-party targets.
# WITHOUT matches the paths, within the folder, of files to leave out.
function(hopfit_module name)
  cmake_parse_arguments(ARG "" "WITHOUT" "USES;LIBRARIES;TEST_LIBRARIES" ${ARGN})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.hpp)
  if(ARG_WITHOUT)
    list(FILTER files EXCLUDE REGEX ${ARG_WITHOUT})
  endif()
  list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_(test|fuzz)\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "(_test|_fuzz|/main)\\.cpp$")
  # Highway includes a kernel file once for each instruction set, so it cannot join a unity build.
  file(GLOB_RECURSE kernels *_kernels.cpp)
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(HOPFIT_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # With every check inlined, one unrolled kernel file takes g++ minutes. Each access is still checked, by a call.
    set_property(SOURCE ${kernels} PROPERTY COMPILE_OPTIONS --param=asan-instrumentation-with-call-threshold=0
      -fno-sanitize-address-use-after-scope -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr)
  endif()
  add_library(hopfit_${name} STATIC ${sources})
  hopfit_enforce_layers(${name} "${ARG_USES}" "${files}")
  list(TRANSFORM ARG_USES PREPEND hopfit_)
  target_link_libraries(hopfit_${name} PUBLIC ${ARG_USES} PRIVATE hopfit_settings ${ARG_LIBRARIES})
  if(HOPFIT_FUZZ)
    list(FILTER tests INCLUDE REGEX "_fuzz\\.cpp$")
    foreach(source ${tests})
      get_filename_component(fuzzer ${source} NAME_WE)
      add_executable(${fuzzer} ${source})
      target_link_libraries(${fuzzer} PRIVATE hopfit_${name} hopfit_settings -fsanitize=fuzzer)
      target_compile_definitions(${fuzzer} PRIVATE HOPFIT_LIBFUZZER)
      set_target_properties(${fuzzer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    endforeach()
  elseif(HOPFIT_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE
      hopfit_${name} hopfit_settings hopfit_testing ${ARG_LIBRARIES} ${ARG_TEST_LIBRARIES})
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES LABELS serial TIMEOUT 900)
    add_dependencies(serial_tests ${name}_test)
  endif()
endfunction()

set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # with CMAKE_UNITY_BUILD, one file a target

if(HOPFIT_TESTS)
  add_custom_target(serial_tests)
  add_library(hopfit_testing INTERFACE)
  target_link_libraries(hopfit_testing INTERFACE GTest::gmock GTest::gtest_main)
  target_compile_definitions(hopfit_testing INTERFACE
    HOPFIT_SHARED_DIR="${HOPFIT_SHARED_DIR}" HOPFIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Test code is mostly GoogleTest's macros, which are slow to optimise.
  target_compile_options(hopfit_testing INTERFACE -O0)
endif()

# The folders of each library. A folder uses only those before it.
set(core_folders machine model data text inference dense region estimate structure scores input options parallel fit family learn groups use review)
set(io_folders io api)
foreach(folder ${core_folders} ${io_folders} parallel/mpi)
  add_subdirectory(${folder})
endforeach()
if(HOPFIT_PROGRAM)
  add_subdirectory(cli)
endif()
add_subdirectory(package)
