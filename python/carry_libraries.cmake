# Run at the end of a wheel's installation: puts the libraries that it needs beside the plugins.
# Each gets a new name, since PyTorch and others load their own SLEEF and oneTBB, of other versions,
# and one process holds only one library of a name.

find_program(patchelf patchelf REQUIRED)
function(patch file)
  execute_process(COMMAND ${patchelf} ${ARGN} ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
set(folder ${prefix}/${libdir}/crosscast)
file(GLOB plugins ${folder}/*.so)
file(GET_RUNTIME_DEPENDENCIES MODULES ${plugins} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

set(renames)
set(copies)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  set(new_name carried_${name})
  file(COPY_FILE ${library} ${folder}/${new_name})
  patch(${folder}/${new_name} --set-soname ${new_name})
  list(APPEND renames --replace-needed ${name} ${new_name})
  list(APPEND copies ${folder}/${new_name})
endforeach()
foreach(file IN LISTS plugins copies)
  patch(${file} ${renames})
  patch(${file} --set-rpath $ORIGIN)
endforeach()

# The module and the program convert files on oneTBB's threads, which they share with the CPU plugin.
file(GLOB converters ${prefix}/_core*.so ${prefix}/bin/crosscast)
foreach(file IN LISTS converters)
  cmake_path(GET file PARENT_PATH home)
  file(RELATIVE_PATH way ${home} ${folder})
  patch(${file} ${renames})
  patch(${file} --force-rpath --add-rpath $ORIGIN/${way})
endforeach()
