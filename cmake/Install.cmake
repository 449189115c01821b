include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/domsweep)

install(TARGETS domsweep)
install(DIRECTORY include/domsweep TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/domsweep FILES_MATCHING
  PATTERN *.toml PATTERN data EXCLUDE)
install(EXPORT layers NAMESPACE domsweep:: FILE Targets.cmake DESTINATION ${package_dir})

configure_file(cmake/domsweepConfig.cmake.in package/domsweepConfig.cmake @ONLY)
write_basic_package_version_file(package/domsweepConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/Dependencies.cmake cmake/Cuda.cmake DESTINATION ${package_dir})
