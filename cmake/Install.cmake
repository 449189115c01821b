include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/domsweep)

install(TARGETS domsweep)
install(DIRECTORY include/domsweep TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/domsweep FILES_MATCHING
  PATTERN *.toml PATTERN data EXCLUDE)

# For the prefix's own Python if it has one, as a conda or virtual environment does.
install(CODE "set(python_package [[${PROJECT_SOURCE_DIR}/python/domsweep]])")
install(CODE "set(packages lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)")
install(CODE [[
  execute_process(OUTPUT_VARIABLE own_version ERROR_QUIET COMMAND ${CMAKE_INSTALL_PREFIX}/bin/python -c
    "import sysconfig; print(sysconfig.get_python_version(), end='')")
  if(own_version)
    set(packages lib/python${own_version}/site-packages)
  endif()
  file(INSTALL ${python_package} DESTINATION ${CMAKE_INSTALL_PREFIX}/${packages} PATTERN __pycache__ EXCLUDE)
]])

install(EXPORT layers NAMESPACE domsweep:: FILE Targets.cmake DESTINATION ${package_dir})

configure_file(cmake/domsweepConfig.cmake.in package/domsweepConfig.cmake @ONLY)
write_basic_package_version_file(package/domsweepConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/Dependencies.cmake cmake/Cuda.cmake DESTINATION ${package_dir})
