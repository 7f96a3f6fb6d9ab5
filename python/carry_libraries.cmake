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
set(formats ${prefix}/${libdir}/libcrosscast_formats.so.0)
file(GET_RUNTIME_DEPENDENCIES MODULES ${plugins} LIBRARIES ${formats} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^libcrosscast" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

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

# Files are converted on oneTBB's threads too, which that library shares with the CPU plugin.
patch(${formats} ${renames})
patch(${formats} --set-rpath $ORIGIN:$ORIGIN/crosscast)
