# How every target of the project is compiled, and where it lands.
#
# The build tree has the shape of an installed prefix (bin/, lib/, lib/crosscast/), because the
# library finds its plugins relative to itself.

include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/crosscast-plugin.cmake)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${libdir_from_bindir}")

find_package(Threads REQUIRED)

# Within this build, and one that has it as a subdirectory, find_package(crosscast) has nothing to do.
file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/crosscast-config.cmake CONTENT "")
file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/crosscast-config-version.cmake
     CONTENT "set(PACKAGE_VERSION_COMPATIBLE TRUE)")

# Gives a target the project's language level and warnings.
function(crosscast_compile_options target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(
    ${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wconversion
                      -Wno-sign-conversion -Wno-missing-field-initializers -ffp-contract=off>)
  # Clang 19 blames the caller for what std::stable_sort itself uses in libstdc++ 12.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR
                                             ${CROSSCAST_WARNINGS_AS_ERRORS})
endfunction()

# For a target of many files, whose time goes largely into the standard headers, and any that follow.
# The preset `lint` turns this off, so a missing #include still shows.
function(crosscast_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <filesystem> <functional> <map> <memory>
                            <mutex> <optional> <span> <sstream> <string> <vector> ${ARGN})
endfunction()

# Lets a target include "embedded/dialect.hpp", whose `embedded::dialect` is the parts of
# crosscast/sdk/dialect.hpp as one text that includes nothing.
function(crosscast_embed_dialect target)
  set(root ${PROJECT_SOURCE_DIR}/sdk/include)
  file(STRINGS ${root}/crosscast/sdk/dialect.hpp parts REGEX "^#include \"")
  list(TRANSFORM parts REPLACE "#include \"(.*)\"" "${root}/\\1")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/crosscast/sdk/dialect.hpp
                                         ${parts})
  set(text "")
  foreach(part IN LISTS parts)
    file(READ ${part} part_text)
    # An .inc file is included where it stands, and any other is a part that comes earlier.
    while(part_text MATCHES "#include \"([^\"]*\\.inc)\"")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${CMAKE_MATCH_1})
      file(READ ${root}/${CMAKE_MATCH_1} included)
      string(REPLACE "${CMAKE_MATCH_0}" "${included}" part_text "${part_text}")
    endwhile()
    string(REGEX REPLACE "\n#(include|pragma once)[^\n]*" "" part_text "${part_text}")
    string(APPEND text "${part_text}")
  endforeach()
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/dialect.txt CONTENT "@text@" @ONLY)
  crosscast_embed(${target} dialect ${CMAKE_CURRENT_BINARY_DIR}/dialect.txt)
endfunction()

# Makes a target of crosscast_add_plugin one of the project's own plugins. It is installed, and built
# before anything that depends on `crosscast_plugins`.
add_custom_target(crosscast_plugins)
function(crosscast_ship target)
  crosscast_compile_options(${target})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/crosscast)
  add_dependencies(crosscast_plugins ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/crosscast)
endfunction()
