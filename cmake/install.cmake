# Installation, find_package(farheap), and the Debian package.
include(CMakePackageConfigHelpers)

add_custom_command(
  OUTPUT farheap.schema.json
  COMMAND farheap list schema > farheap.schema.json
  DEPENDS farheap)
add_custom_target(farheap_schema ALL DEPENDS farheap.schema.json)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/farheap)
write_basic_package_version_file(farheapConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS farheap)
install(EXPORT farheapTargets NAMESPACE farheap:: DESTINATION ${package_folder})
install(FILES cmake/farheapConfig.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/farheapConfigVersion.cmake
        DESTINATION ${package_folder})
install(DIRECTORY configs experiments examples DESTINATION ${CMAKE_INSTALL_DATADIR}/farheap)
install(FILES ${PROJECT_BINARY_DIR}/farheap.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/farheap)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The farheap project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulates a garbage-collected heap on NVM, CXL and far memory")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Describe a machine, a collector and a workload in YAML, and get CSV files and plots.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
# Linking against farheap takes the headers that building it took.
file(STRINGS scripts/setup.sh setup_lines REGEX "lib[a-z0-9+.-]*-dev")
string(REGEX MATCHALL "[a-z0-9+.-]+-dev" development_packages "${setup_lines}")
list(FILTER development_packages EXCLUDE REGEX "gtest|gmock")
list(JOIN development_packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
include(CPack)
