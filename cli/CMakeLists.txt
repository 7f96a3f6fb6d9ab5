find_package(CLI11 2.1 REQUIRED)

add_executable(
  crosscast_cli
  byte_size.cpp
  command_line.cpp
  conform/child.cpp
  conform/conform.cpp
  conform/report.cpp
  conform/workers.cpp
  convert.cpp
  deferred_signals.cpp
  devices.cpp
  explain.cpp
  main.cpp
  offered_plugins.cpp
  progress_bar.cpp
  reports/findings.cpp
  reports/json.cpp
  reports/reports.cpp
  reports/table.cpp)
crosscast_embed(crosscast_cli page reports/page.html)
crosscast_compile_options(crosscast_cli)
set_target_properties(crosscast_cli PROPERTIES OUTPUT_NAME crosscast)
target_include_directories(crosscast_cli PRIVATE .)
target_link_libraries(crosscast_cli PRIVATE crosscast::conformance crosscast::formats CLI11::CLI11
                                            crosscast_json)
add_dependencies(crosscast_cli crosscast_plugins)

install(TARGETS crosscast_cli)
