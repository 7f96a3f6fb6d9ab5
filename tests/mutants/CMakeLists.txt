find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  crosscast_skip_test(mutants "there is no python3")
  return()
endif()

crosscast_add_test_command(
  mutants ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py --program
  $<TARGET_FILE:crosscast_cli> --cc ${CMAKE_C_COMPILER} --cxx ${CMAKE_CXX_COMPILER})
