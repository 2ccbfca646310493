# What is installed where, and the target uninstall. A wheel takes the components module and share.

if(NOT python_dir)
  set(python_dir ${default_python_dir})
endif()
set(installed_package ${python_dir}/gnuradio/gocuda)
set(gnuradio_data ${CMAKE_INSTALL_DATADIR}/gnuradio)

# Paths between installed files are relative, so that the whole may be moved.
cmake_path(ABSOLUTE_PATH installed_package BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE OUTPUT_VARIABLE full_package)
file(RELATIVE_PATH package_to_library ${full_package} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set_target_properties(native PROPERTIES INSTALL_RPATH "$ORIGIN/${package_to_library}" INSTALL_RPATH_USE_LINK_PATH ON)
configure_file(cmake/gocuda.pc.in gocuda.pc @ONLY)

install(FILES ${engine_library} TYPE LIB COMPONENT module)
install(TARGETS native DESTINATION ${installed_package} COMPONENT module)
install(FILES ${package_dir}/native.py DESTINATION ${installed_package} COMPONENT module)
install(DIRECTORY python/gocuda/ DESTINATION ${installed_package} COMPONENT module
        PATTERN __pycache__ EXCLUDE PATTERN ruff.toml EXCLUDE)

install(DIRECTORY grc/ DESTINATION ${gnuradio_data}/grc/blocks/gocuda COMPONENT share)
install(DIRECTORY examples/ DESTINATION ${gnuradio_data}/examples/gocuda USE_SOURCE_PERMISSIONS COMPONENT share
        PATTERN __pycache__ EXCLUDE)
install(FILES MANIFEST.yml DESTINATION ${gnuradio_data}/manifests/gocuda RENAME MANIFEST-${PROJECT_VERSION}.yml COMPONENT share)

install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/gocuda TYPE BIN)
install(FILES capi/gocuda.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/gocuda.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

add_custom_target(uninstall COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/Uninstall.cmake)
