# find_package(ASC) makes ASC a language that `tilepod cc` compiles.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
