find_program(CROSSCAST_MODEL_PYTHON python NO_DEFAULT_PATH PATHS ${PROJECT_SOURCE_DIR}/build/model-peers/bin
             DOC "A Python with PyTorch and the packages of scripts/model-requirements.txt")
if(NOT CROSSCAST_MODEL_PYTHON)
  crosscast_skip_test(models "PyTorch and transformers are not installed, which takes micromamba")
  return()
endif()

crosscast_add_test_command(models ${CROSSCAST_MODEL_PYTHON} -B -m pytest -q -rfEs -p no:cacheprovider
                           ${CMAKE_CURRENT_SOURCE_DIR} --ignore ${CMAKE_CURRENT_SOURCE_DIR}/test_published.py)
set_tests_properties(models PROPERTIES ENVIRONMENT CROSSCAST_PROGRAM=$<TARGET_FILE:crosscast_cli> COST 100)
