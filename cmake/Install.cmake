# What `cmake --install` and `cpack` deliver. The program carries its replacement headers inside itself, and needs only
# clang 19 and shared libraries beside it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_command(
  OUTPUT gpubmc.1.gz gpubmc.bash
  COMMAND gpubmc --man > gpubmc.1
  COMMAND gzip -9nf gpubmc.1
  COMMAND gpubmc --completion > gpubmc.bash
  DEPENDS gpubmc
  VERBATIM)
add_custom_target(gpubmc_manual ALL DEPENDS gpubmc.1.gz gpubmc.bash)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/gpubmc)
write_basic_package_version_file(gpubmcConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(TARGETS gpubmc EXPORT gpubmcTargets)
install(EXPORT gpubmcTargets NAMESPACE gpubmc:: DESTINATION ${package_folder})
install(FILES cmake/gpubmcConfig.cmake cmake/AddTest.cmake ${PROJECT_BINARY_DIR}/gpubmcConfigVersion.cmake
  DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/gpubmc.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/gpubmc.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME gpubmc)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gpubmc authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Bounded model checker for GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION "Finds races, divergent barriers, failed assertions, hangs and invalid accesses
in GPU kernels under the scoped-RC11 memory model, or proves that there are none.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS clang-19)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
