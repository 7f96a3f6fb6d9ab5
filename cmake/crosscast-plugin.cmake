# crosscast_add_plugin(<name> <sources>...)
#
# Builds the backend <name> as the target crosscast_<name> and the file libcrosscast_<name>.so. It
# uses the SDK's headers alone, links no part of Crosscast, and exports only its entry symbol.
function(crosscast_add_plugin name)
  set(target crosscast_${name})
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE crosscast::sdk)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  target_link_options(${target} PRIVATE
                      "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin_exports.map")
endfunction()

# crosscast_embed(<target> <name> <file>)
#
# Lets the target include "embedded/<name>.hpp", which holds the file's text as the string view
# crosscast::embedded::<name>. That has internal linkage, so it cannot clash with a text of the kit.
function(crosscast_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(
    CONFIGURE
    OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.hpp
    CONTENT [[
#pragma once
#include <string_view>
namespace crosscast::embedded {
constexpr std::string_view @name@ = R"embedded(@text@)embedded";
}
]]
    @ONLY)
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
