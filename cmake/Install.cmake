# `cmake --install` and the Debian package.
# The headers have the vendor's names and must come ahead of a project's own, so they stay out of the compiler's usual
# folders: the whole tree lies in lib/tilepod, laid out as the build folder is, and bin/tilepod is a link to it.
set(home lib/tilepod)
install(TARGETS tilepod_cli DESTINATION ${home}/bin)
install(TARGETS tilepod tilepod_mpich tilepod_openmpi tilepod_ucx tilepod_loopback tilepod_wrap DESTINATION ${home}/lib)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libtilepod_collectives.so DESTINATION ${home}/lib)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tilepod DESTINATION ${home}/lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY include share DESTINATION ${home})
install(DIRECTORY python/ DESTINATION ${home}/site-packages PATTERN __pycache__ EXCLUDE)
install(CODE [[
  set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  file(RPATH_SET FILE "${root}/lib/tilepod/lib/libtilepod_collectives.so" NEW_RPATH "$ORIGIN")
]])
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/link)
file(CREATE_LINK ../${home}/bin/tilepod ${PROJECT_BINARY_DIR}/link/tilepod SYMBOLIC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/link/ DESTINATION bin)

# gdb loads what lies there for a library under /usr without asking.
install(FILES share/tilepod/gdb/tilepod.py DESTINATION share/gdb/auto-load/usr/${home}/lib RENAME libtilepod.so-gdb.py)

install(FILES README.md README.zh-CN.md CHANGELOG.md DESTINATION share/doc/tilepod)
install(DIRECTORY docs examples DESTINATION share/doc/tilepod PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tilepodConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/AddExecutable.cmake cmake/tilepodConfig.cmake ${PROJECT_BINARY_DIR}/tilepodConfigVersion.cmake
  DESTINATION lib/cmake/tilepod)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tilepod project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "virtual Ascend NPU pod")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Builds, runs, checks and profiles PTO, Ascend C, CATLASS and SHMEM kernels on a CPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, clang, binutils, mpich, libmpich-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb, libgtest-dev, libopenmpi-dev, openmpi-bin")
include(CPack)
