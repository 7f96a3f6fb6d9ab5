cmake_minimum_required(VERSION 3.25)
project(plain LANGUAGES C)

find_package(crosscast REQUIRED)
crosscast_add_plugin(plain plugin.c)
set_target_properties(crosscast_plain PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
