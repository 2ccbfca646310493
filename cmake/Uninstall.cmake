# Removes what the last installation from this build folder wrote, what Python has compiled of it, and those of our own
# folders that this leaves empty.
cmake_minimum_required(VERSION 3.20)

if(NOT EXISTS ${CMAKE_CURRENT_BINARY_DIR}/install_manifest.txt)
  message(FATAL_ERROR "Nothing has been installed from ${CMAKE_CURRENT_BINARY_DIR}.")
endif()
file(STRINGS install_manifest.txt installed ENCODING UTF-8)

foreach(file IN LISTS installed)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM stem)
  file(GLOB compiled "$ENV{DESTDIR}${folder}/__pycache__/${stem}.*.pyc")
  execute_process(COMMAND ${CMAKE_COMMAND} -E rm -f "$ENV{DESTDIR}${file}" ${compiled} COMMAND_ERROR_IS_FATAL ANY)

  set(folder ${folder}/__pycache__)
  while(folder MATCHES "/(gnuradio/([a-z/]+/)?gocuda|doc/gr-gocuda)(/|$)")
    file(GLOB left "$ENV{DESTDIR}${folder}/*")
    if(NOT left)
      execute_process(COMMAND rmdir "$ENV{DESTDIR}${folder}" ERROR_QUIET)
    endif()
    cmake_path(GET folder PARENT_PATH folder)
  endwhile()
endforeach()
list(LENGTH installed count)
message(STATUS "Removed ${count} files")
