# Builds the C++ of a page into a program, and runs it as the test docs_<name>. A ```cpp block is a
# run of statements in a scope of its own. A ```cpp file-scope block declares what those may use.
function(test_examples name page)
  crosscast_extract_examples(declarations ${page} "cpp file-scope" "" "")
  crosscast_extract_examples(statements ${page} cpp "{" "}")
  if(statements STREQUAL "")
    message(FATAL_ERROR "${page} has no C++ example")
  endif()
  configure_file(examples.cpp.in ${name}.cpp @ONLY)

  crosscast_add_test_program(docs_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(docs_${name}_test PRIVATE crosscast::formats)
  # An example may show a value without using it, and may make a runtime of its own.
  target_compile_options(docs_${name}_test PRIVATE -O0 -Wno-shadow -Wno-unused)
endfunction()

foreach(page algorithms arrays devices embedding expressions files functions indexing kernels numerics
             quantization typed-views)
  test_examples(${page} docs/${page}.md)
endforeach()

test_examples(readme README.md)

add_test(NAME docs_excerpts COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_excerpts.py)
add_test(NAME docs_links COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_links.py ${PROJECT_SOURCE_DIR}
                                 README.md docs/*.md sdk/**/*.md)

if(NOT TARGET crosscast_python OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  crosscast_skip_test(docs_tutorials "they need the Python module, and a build without sanitizers")
  crosscast_skip_test(docs_site "it needs the Python module, and a build without sanitizers")
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)

# Follows a tutorial with that Python, unless the command `need` fails.
function(test_tutorial name python need)
  crosscast_add_test_command(
    docs_tutorial_${name} ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_tutorial.py
    ${PROJECT_SOURCE_DIR}/docs/tutorial-${name}.md ${PROJECT_BINARY_DIR} ${need})
  # Each installation writes its manifest into the build tree.
  set_tests_properties(docs_tutorial_${name} PROPERTIES RESOURCE_LOCK installation)
endfunction()

set(has_opencl "crosscast explain --from opencl:f32 --to opencl:f16")
test_tutorial(application ${Python_EXECUTABLE} ${has_opencl})
test_tutorial(device ${Python_EXECUTABLE} ${has_opencl})
if(CROSSCAST_MODEL_PYTHON)
  test_tutorial(model ${CROSSCAST_MODEL_PYTHON} "hf download HuggingFaceTB/SmolLM2-135M-Instruct config.json")
else()
  crosscast_skip_test(docs_tutorial_model "PyTorch and transformers are not installed, which takes micromamba")
endif()

# The build fails on a dead link, and on a public name that has no comment or docstring.
add_test(NAME docs_site COMMAND Python::Interpreter -B -m sphinx --quiet --fail-on-warning --keep-going --fresh-env
                                --conf-dir ${PROJECT_SOURCE_DIR}/site ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/site)
set_tests_properties(docs_site PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
