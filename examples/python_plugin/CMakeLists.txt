cmake_minimum_required(VERSION 3.25)
project(abacus LANGUAGES CXX)

find_package(crosscast REQUIRED)
crosscast_add_plugin(abacus plugin.cpp)
if(SKBUILD)
  install(TARGETS crosscast_abacus DESTINATION crosscast_abacus)
endif()
