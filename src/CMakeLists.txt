add_subdirectory(simd)
add_subdirectory(toolchain)

find_package(Boost REQUIRED COMPONENTS context)
find_library(DW_LIBRARY dw REQUIRED)

# Every .cpp file of a folder belongs to its library.
function(add_part part kind)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_library(tilepod_${part} ${kind} ${sources})
  target_link_libraries(tilepod_${part} PUBLIC fmt::fmt Threads::Threads ${ARGN})
endfunction()

add_part(chip STATIC)
add_part(fabric STATIC tilepod_simd)
add_part(events STATIC tilepod_fabric)
add_part(report STATIC ${DW_LIBRARY})
add_part(device OBJECT tilepod_chip tilepod_events tilepod_report Boost::context)
