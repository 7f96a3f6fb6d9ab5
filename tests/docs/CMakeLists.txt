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
