# Turns the code blocks of a Markdown page into source, so that the build keeps them true.

# Sets `result` to the blocks of `page` whose opening fence is ```<info>, each between `before` and
# `after`. A compiler's messages about them name the page and its line.
function(crosscast_extract_examples result page info before after)
  set(page ${PROJECT_SOURCE_DIR}/${page})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} rest)
  set(line 1)
  set(examples "")
  # A block is any lines that do not start with a backtick.
  while(rest MATCHES "\n```${info}\n((([^`\n][^\n]*)?\n)*)```")
    set(code "${CMAKE_MATCH_1}")
    string(FIND "${rest}" "${CMAKE_MATCH_0}" fence)
    string(SUBSTRING "${rest}" 0 ${fence} skipped)
    string(REGEX MATCHALL "\n" newlines "${skipped}")
    list(LENGTH newlines count)
    math(EXPR line "${line} + ${count} + 1")
    math(EXPR first_line "${line} + 1")
    string(APPEND examples "${before}\n#line ${first_line} \"${page}\"\n${code}${after}\n")
    math(EXPR fence "${fence} + 1")
    string(SUBSTRING "${rest}" ${fence} -1 rest)
  endwhile()
  set(${result} "${examples}" PARENT_SCOPE)
endfunction()
