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
