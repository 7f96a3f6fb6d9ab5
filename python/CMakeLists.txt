# The module crosscast._core. In a build tree the package is in python/; a wheel is an installation
# whose prefix is the package.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3 CONFIG REQUIRED)

nanobind_add_module(
  crosscast_python
  NB_SUPPRESS_WARNINGS
  src/algorithms.cpp
  src/array.cpp
  src/exchange.cpp
  src/expressions.cpp
  src/files.cpp
  src/interpreter_lock.cpp
  src/kernels.cpp
  src/module.cpp
  src/plugin_warnings.cpp
  src/quantization.cpp
  src/runtime.cpp
  src/short_ways.cpp)
crosscast_compile_options(crosscast_python)
target_link_libraries(crosscast_python PRIVATE crosscast::formats)
# With the old kind of rpath, the interpreter's own is searched too. In a conda environment, that
# finds the newer libstdc++ which PyTorch will need, in place of the system's.
target_link_options(crosscast_python PRIVATE LINKER:--disable-new-dtags)
add_dependencies(crosscast_python crosscast_cli)

set(package ${CMAKE_CURRENT_BINARY_DIR}/crosscast)
set_target_properties(crosscast_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                  INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} crosscast/*.py
     crosscast/*.pyi crosscast/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source}
       SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS crosscast_python DESTINATION .)
  install(CODE "set(libdir ${CMAKE_INSTALL_LIBDIR})")
  install(SCRIPT carry_libraries.cmake)
endif()
