if(NOT TARGET crosscast_python)
  crosscast_skip_test(python "the Python module is not built")
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -rfEs -p no:cacheprovider
                             ${CMAKE_CURRENT_SOURCE_DIR})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python
                CROSSCAST_BUILD_DIR=${PROJECT_BINARY_DIR}
                CROSSCAST_ABACUS_PLUGIN=$<TARGET_FILE:crosscast_abacus>
                CROSSCAST_TOY_PLUGIN=$<TARGET_FILE:crosscast_toy_fixed>)
if(TARGET fake_cuda)
  list(APPEND environment CROSSCAST_FAKE_CUDA=$<TARGET_FILE:fake_cuda>)
endif()
set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" COST 400)
