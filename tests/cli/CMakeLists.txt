find_program(
  CROSSCAST_TEST_PYTHON python3
  DOC "A Python with pytest, numpy, ml_dtypes and safetensors, for the command line's tests")

if(CROSSCAST_TEST_PYTHON)
  add_test(NAME cli COMMAND ${CROSSCAST_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
  set_tests_properties(cli PROPERTIES SKIP_RETURN_CODE 77
                                      ENVIRONMENT CROSSCAST_PROGRAM=$<TARGET_FILE:crosscast_cli>)
else()
  add_test(NAME cli COMMAND ${CMAKE_COMMAND} -E echo "skipped: there is no python3")
  set_tests_properties(cli PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()
