include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(${CMAKE_CURRENT_SOURCE_DIR}/dependencies.cmake)

# The library that other projects link: every folder below cli, in one archive.
set(folders machine model data text inference region estimate structure io parallel fit learn api)
list(TRANSFORM folders REPLACE "(.+)" "$<TARGET_OBJECTS:hopfit_\\1>")
add_library(hopfit_library STATIC ${folders})
add_library(hopfit::hopfit ALIAS hopfit_library)
set_target_properties(hopfit_library PROPERTIES OUTPUT_NAME hopfit EXPORT_NAME hopfit LINKER_LANGUAGE CXX)
target_compile_features(hopfit_library PUBLIC cxx_std_20)
target_include_directories(hopfit_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hopfit_library
  PUBLIC MPI::MPI_CXX
  PRIVATE fmt::fmt hwy::hwy OpenMP::OpenMP_CXX pugixml::pugixml ZLIB::ZLIB ${UTF8PROC_LIBRARY})
add_dependencies(hopfit_library hopfit_api)
add_dependencies(hopfit hopfit_library)  # so that building the program is enough for an install

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Libraries from conda or from modules are found without loading them again. The program in the build folder
# has the same search path: CMake would pad another with an empty entry, which means the current folder.
set_target_properties(hopfit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS hopfit)
install(TARGETS hopfit_library EXPORT hopfit-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/configs ${PROJECT_SOURCE_DIR}/cluster TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC OPTIONAL)
install(CODE "set(program \"$<TARGET_FILE:hopfit>\")
              set(page \"${CMAKE_CURRENT_BINARY_DIR}/hopfit.1\")
              include(\"${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake\")")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hopfit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hopfit)
write_basic_package_version_file(hopfit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT hopfit-targets NAMESPACE hopfit:: DESTINATION ${package_folder})
install(FILES hopfit-config.cmake dependencies.cmake ${CMAKE_CURRENT_BINARY_DIR}/hopfit-config-version.cmake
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
