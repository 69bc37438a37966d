add_library(tilepod_wrap STATIC wrap_clocks.cpp wrap_dlsym.cpp)
set_target_properties(tilepod_wrap PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(pmix /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/pmix2)
find_library(PMIX_LIBRARY pmix HINTS ${pmix}/lib REQUIRED)

# A forwarder links no MPI: it calls whichever library of its ABI the program has loaded.
function(add_forwarder name include_folder)
  add_library(tilepod_${name} SHARED collectives.cpp forwarding.cpp messages.cpp requests.cpp world.cpp ${ARGN})
  target_include_directories(tilepod_${name} SYSTEM PRIVATE ${include_folder} ${pmix}/include)
  target_compile_definitions(tilepod_${name} PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
  target_link_libraries(tilepod_${name} PRIVATE tilepod ${PMIX_LIBRARY})
endfunction()

add_forwarder(mpich /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/mpich pmi_bridge.cpp)
add_forwarder(openmpi /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi/include)
