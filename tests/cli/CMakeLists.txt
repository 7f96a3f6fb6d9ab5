find_program(
  CROSSCAST_TEST_PYTHON python3
  DOC "A Python with pytest, numpy, ml_dtypes, gguf and safetensors, for the command line's tests")

if(CROSSCAST_TEST_PYTHON)
  set(environment CROSSCAST_PROGRAM=$<TARGET_FILE:crosscast_cli>
                  CROSSCAST_TOY_PLUGIN=$<TARGET_FILE:crosscast_toy_fixed>
                  CROSSCAST_FAULTY_PLUGIN=$<TARGET_FILE:crosscast_faulty>)
  add_test(NAME cli COMMAND ${CROSSCAST_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
  set_tests_properties(cli PROPERTIES SKIP_RETURN_CODE 77
                                      ENVIRONMENT "${environment}")
else()
  crosscast_skip_test(cli "there is no python3")
endif()
