add_library(tilepod_wrap STATIC wrap_dlsym.cpp)
set_target_properties(tilepod_wrap PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A forwarder links no MPI: it calls whichever library of its ABI the program has loaded.
function(add_forwarder name include_folder)
  add_library(tilepod_${name} SHARED collectives.cpp forwarding.cpp messages.cpp requests.cpp world.cpp)
  target_include_directories(tilepod_${name} SYSTEM PRIVATE ${include_folder})
  target_compile_definitions(tilepod_${name} PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
  target_link_libraries(tilepod_${name} PRIVATE tilepod)
endfunction()

add_forwarder(mpich /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/mpich)
add_forwarder(openmpi /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi/include)
