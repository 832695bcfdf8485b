include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(hopfit_HAS_MPI ${HOPFIT_MPI})
include(${CMAKE_CURRENT_SOURCE_DIR}/dependencies.cmake)

# hopfit::NAME, a library that other projects link: the folders that follow, in one archive.
function(hopfit_library name)
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:hopfit_\\1>" OUTPUT_VARIABLE objects)
  list(TRANSFORM ARGN PREPEND hopfit_ OUTPUT_VARIABLE folders)
  add_library(hopfit_${name}_library STATIC ${objects})
  add_library(hopfit::${name} ALIAS hopfit_${name}_library)
  add_dependencies(hopfit_${name}_library ${folders})
  set_target_properties(hopfit_${name}_library PROPERTIES
    OUTPUT_NAME hopfit-${name} EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  set(libraries ${libraries} hopfit_${name}_library PARENT_SCOPE)
endfunction()

set(libraries)
if(HOPFIT_MPI)
  hopfit_library(mpi mpi)
  target_link_libraries(hopfit_mpi_library PUBLIC hopfit::core MPI::MPI_CXX)
else()
  list(APPEND core_folders mpi)  # all that is left of it is Session::from_launcher()
endif()

hopfit_library(io ${io_folders})
target_link_libraries(hopfit_io_library PUBLIC hopfit::core PRIVATE pugixml::pugixml ZLIB::ZLIB)

hopfit_library(core ${core_folders})
target_compile_features(hopfit_core_library PUBLIC cxx_std_20)
target_include_directories(hopfit_core_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hopfit_core_library PRIVATE fmt::fmt hwy::hwy OpenMP::OpenMP_CXX ${UTF8PROC_LIBRARY})

add_library(hopfit_library INTERFACE)
add_library(hopfit::hopfit ALIAS hopfit_library)
set_target_properties(hopfit_library PROPERTIES EXPORT_NAME hopfit)
target_link_libraries(hopfit_library INTERFACE ${libraries})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(HOPFIT_PROGRAM)
  # Libraries from conda or from modules are found without loading them again. The program in the build folder
  # has the same search path: CMake would pad another with an empty entry, which means the current folder.
  set_target_properties(hopfit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS hopfit)
  install(CODE "set(program \"$<TARGET_FILE:hopfit>\")
                set(page \"${CMAKE_CURRENT_BINARY_DIR}/hopfit.1\")
                include(\"${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake\")")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hopfit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  add_dependencies(hopfit ${libraries})  # so that building the program is enough for an install
endif()

install(TARGETS hopfit_library ${libraries} EXPORT hopfit-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/configs ${PROJECT_SOURCE_DIR}/cluster TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC OPTIONAL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hopfit)
write_basic_package_version_file(hopfit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT hopfit-targets NAMESPACE hopfit:: DESTINATION ${package_folder})
configure_file(hopfit-config.cmake.in hopfit-config.cmake @ONLY)
install(FILES dependencies.cmake ${CMAKE_CURRENT_BINARY_DIR}/hopfit-config.cmake
        ${CMAKE_CURRENT_BINARY_DIR}/hopfit-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hopfit project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What the CMake package links against. The program alone needs none of them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "openmpi-bin, libopenmpi-dev, libfmt-dev, libhwy-dev, libpugixml-dev, libutf8proc-dev, zlib1g-dev")
include(CPack)
