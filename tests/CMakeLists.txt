find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(cores)
add_subdirectory(simd)
add_subdirectory(instructions)
add_subdirectory(programs)
add_subdirectory(vector)
