# A project of its own, as a third party's block encodings would be.
cmake_minimum_required(VERSION 3.25)
project(crosscast_gguf LANGUAGES CXX)

find_package(crosscast REQUIRED)
crosscast_add_plugin(gguf plugin.cpp)
# A fused multiply-add would change the last bit of some values.
target_compile_options(crosscast_gguf PRIVATE -ffp-contract=off)
