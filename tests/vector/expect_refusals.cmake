cmake_minimum_required(VERSION 3.25)
set(source ${CMAKE_CURRENT_LIST_DIR}/refused.cpp)
set(compile ${TILEPOD} cc -std=c++17 -xcce --cce-aicore-arch=dav-c220-vec -ferror-limit=0 -fsyntax-only ${source})

execute_process(COMMAND ${compile} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${compile} -DWRONG ERROR_VARIABLE output)
# Compilers also quote the source, marks and all, so only the lines with their own words count.
string(REGEX MATCHALL "error: [^\n]*" errors "${output}")

file(READ ${source} text)
string(REGEX MATCHALL "// says: [^\n]*" marks "${text}")
foreach(mark IN LISTS marks)
  string(REPLACE "// says: " "" words "${mark}")
  string(FIND "${errors}" "${words}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "${output}\nNo error says: ${words}")
  endif()
endforeach()
