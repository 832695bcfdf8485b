add_library(hopfit_settings INTERFACE)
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

# Makes the current folder the library hopfit_NAME, and its *_test.cpp and *_fuzz.cpp files the program
# NAME_test. With HOPFIT_FUZZ, each *_fuzz.cpp is a libFuzzer program instead.
# USES names the folders that it may call; LIBRARIES and TEST_LIBRARIES are third-party targets.
function(hopfit_module name)
  cmake_parse_arguments(ARG "" "" "USES;LIBRARIES;TEST_LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_(test|fuzz)\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "(_test|_fuzz|/main)\\.cpp$")
  # Highway includes a kernel file once for each instruction set, so it cannot join a unity build.
  file(GLOB_RECURSE kernels *_kernels.cpp)
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  list(TRANSFORM ARG_USES PREPEND hopfit_)
  add_library(hopfit_${name} STATIC ${sources})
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

# Each folder depends only on those before it.
foreach(folder machine model data text inference region estimate structure io parallel fit learn api cli package)
  add_subdirectory(${folder})
endforeach()
