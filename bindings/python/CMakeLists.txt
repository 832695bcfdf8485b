# The module hopfit._core. setup.py builds it, and puts it in the package.
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(hopfit_python MODULE WITH_SOABI ${sources})
set_target_properties(hopfit_python PROPERTIES
  OUTPUT_NAME _core CXX_VISIBILITY_PRESET hidden UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hopfit_python PRIVATE hopfit::io pybind11::headers)
target_compile_definitions(hopfit_python PRIVATE HOPFIT_VERSION="${PROJECT_VERSION}")
target_compile_options(hopfit_python PRIVATE -Wall -Wextra $<$<BOOL:${HOPFIT_WERROR}>:-Werror>)
# The library's symbols stay inside, where no other module's can take their place.
target_link_options(hopfit_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL -s>)
