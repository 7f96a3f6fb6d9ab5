find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(crosscast SHARED src/version.cpp)
add_library(crosscast::crosscast ALIAS crosscast)
crosscast_compile_options(crosscast)
set_target_properties(crosscast PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(
  crosscast
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
set_source_files_properties(src/version.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       CROSSCAST_VERSION="${PROJECT_VERSION}")
target_compile_options(crosscast PRIVATE -fno-semantic-interposition)
target_link_options(crosscast PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(
  crosscast
  PUBLIC crosscast::sdk
  PRIVATE Boost::headers nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

install(TARGETS crosscast EXPORT crosscast)
install(DIRECTORY include/ TYPE INCLUDE)
