find_package(nlohmann_json 3.11 REQUIRED)

# It is not installed.
add_library(crosscast_json INTERFACE)
target_include_directories(crosscast_json INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(crosscast_json INTERFACE nlohmann_json::nlohmann_json)
