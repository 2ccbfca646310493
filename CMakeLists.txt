cmake_minimum_required(VERSION 3.20)
project(gr-gocuda VERSION 0.1.0 LANGUAGES C CXX)
enable_testing()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
include(GNUInstallDirs)

include(cmake/GnuRadio.cmake)
include(cmake/Engine.cmake)

# The build folder holds the package as it is installed, less the files that build/run takes from the source.
set(package_dir ${PROJECT_BINARY_DIR}/python/gocuda)

find_package(SWIG 4.0 REQUIRED COMPONENTS python)
include(UseSWIG)
set_source_files_properties(swig/native.i PROPERTIES CPLUSPLUS ON)
swig_add_library(native LANGUAGE python OUTPUT_DIR ${package_dir} OUTFILE_DIR ${PROJECT_BINARY_DIR}
                 SOURCES swig/native.i swig/native_block.cc)
target_include_directories(native PRIVATE swig)
target_link_libraries(native PRIVATE engine gnuradio_bindings)
set_source_files_properties(swig/native_block.cc PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra")

set(GR_PYTHON_DIR ${default_python_dir} CACHE STRING "Where Python packages go, from the prefix")
set(installed_package ${GR_PYTHON_DIR}/gnuradio/gocuda)
cmake_path(ABSOLUTE_PATH installed_package BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_package)
file(RELATIVE_PATH package_to_library ${full_package} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package_dir}
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH "$ORIGIN/${package_to_library}")

configure_file(cmake/gocuda.in bin/gocuda @ONLY)
configure_file(cmake/run.in run @ONLY)
configure_file(cmake/python.in bin/python @ONLY)
configure_file(cmake/sitecustomize.py.in site/sitecustomize.py @ONLY)

install(FILES ${engine_library} TYPE LIB)
install(FILES capi/gocuda.h TYPE INCLUDE)
install(TARGETS native DESTINATION ${installed_package})
install(FILES ${package_dir}/native.py DESTINATION ${installed_package})
install(DIRECTORY python/gocuda/ DESTINATION ${installed_package} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/gocuda TYPE BIN)
install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)
install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/examples/gocuda USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

add_test(NAME go COMMAND ${PROJECT_BINARY_DIR}/run go test ./... WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME python COMMAND ${PROJECT_BINARY_DIR}/run python -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
