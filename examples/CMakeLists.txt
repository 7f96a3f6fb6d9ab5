add_subdirectory(cuda_kernel)
add_subdirectory(histogram)
add_subdirectory(image_batch)

# The rest are projects of their own, which tests/package builds against an installation. Here they
# get the project's warnings and linters.
add_subdirectory(host_application)
crosscast_compile_options(host_application)
add_dependencies(host_application crosscast_plugins)
add_test(NAME example_host_application
         COMMAND host_application ${CMAKE_CURRENT_SOURCE_DIR}/host_application/backends.json)
set_tests_properties(
  example_host_application
  PROPERTIES ENVIRONMENT_MODIFICATION CROSSCAST_DEVICE=unset: PASS_REGULAR_EXPRESSION
             "Reading 1 of sensor 2, 70000, is beyond float16.*Sensor 2 holds 0.25 65504 -1.5 8\n")

add_subdirectory(rescale)
crosscast_compile_options(rescale)

add_subdirectory(c_host)
crosscast_compile_options(c_host)
set_target_properties(c_host PROPERTIES LINKER_LANGUAGE CXX)  # For a sanitizer's runtime.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples/plugins)
foreach(folder example_plugin example_plugin_c example_plugin_fixed example_plugin_streams)
  add_subdirectory(../sdk/${folder} ${folder})
endforeach()
foreach(target crosscast_toy crosscast_plain crosscast_toy_fixed crosscast_toy_streams)
  crosscast_compile_options(${target})
endforeach()

add_subdirectory(python_plugin)
crosscast_compile_options(crosscast_abacus)
add_subdirectory(../sdk/example_plugin_expressions example_plugin_expressions)
crosscast_compile_options(crosscast_toy_integers)
if(TARGET crosscast_opencl)
  add_subdirectory(../sdk/example_plugin_kit example_plugin_kit)
  crosscast_compile_options(crosscast_thin)
endif()
