cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(HOPFIT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(hopfit GIT_REPOSITORY ${HOPFIT_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hopfit)
else()
  find_package(hopfit REQUIRED)
endif()

foreach(program from_memory from_files own_communicator)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE hopfit::hopfit)
endforeach()

add_executable(from_values from_values.cpp)
target_link_libraries(from_values PRIVATE hopfit::io)
