cmake_minimum_required(VERSION 3.22)
project(hopfit VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Fits discrete Markov random fields and log-linear models")

option(HOPFIT_MPI "Build hopfit::mpi, so that the work can be shared between ranks" ON)
option(HOPFIT_PROGRAM "Build the program, which needs CLI11 and toml++" ON)
option(HOPFIT_PYTHON_MODULE "Build the Python package's module, as setup.py does; needs pybind11" OFF)
option(HOPFIT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HOPFIT_WERROR "Treat warnings as errors" OFF)
option(HOPFIT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HOPFIT_FUZZ "Build the parsers' libFuzzer programs; needs clang" OFF)
set(HOPFIT_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Folder with the reference data sets; tests that need them skip without it")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A conda environment that supplies CMake supplies the libraries too. Left alone, CMake would take some of
# their headers from /usr.
if(PROJECT_IS_TOP_LEVEL AND "${CMAKE_COMMAND}" STREQUAL "$ENV{CONDA_PREFIX}/bin/cmake")
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
endif()
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 OLD)  # conda-forge's Boost headers come without Boost's own CMake package
endif()

find_package(Boost 1.74 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

if(HOPFIT_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
endif()

add_subdirectory(src)
if(HOPFIT_PYTHON_MODULE)
  add_subdirectory(bindings/python)
endif()
if(HOPFIT_TESTS AND HOPFIT_MPI AND HOPFIT_PROGRAM)
  add_subdirectory(mpi_tests)
endif()
if(PROJECT_IS_TOP_LEVEL AND HOPFIT_PROGRAM)
  add_subdirectory(bench)
endif()
