add_library(domsweep_warnings INTERFACE)
target_compile_options(domsweep_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wnon-virtual-dtor>"
  $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>
  $<$<BOOL:${DOMSWEEP_WERROR}>:$<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>>)

# Most of a file's compile time goes on the libraries' headers, so each folder's files are compiled
# as one. Their private names must therefore differ. Highway's kernels include themselves again, and
# stay apart, as do CUDA's.
function(domsweep_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(NOT group MATCHES "^(cpu|cuda)$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# A layer may include only itself and the layers declared before it.
function(domsweep_check_includes name)
  foreach(file IN LISTS ARGN)
    file(STRINGS ${file} lines REGEX "^#include \"(domsweep|jobs)/")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^#include \"(domsweep/|jobs/)?([a-z]+)/.*" "\\2" used "${line}")
      if(NOT used STREQUAL name AND NOT TARGET domsweep_${used})
        message(FATAL_ERROR "${file} includes from ${used}, which is a layer above ${name}")
      endif()
    endforeach()
  endforeach()
endfunction()

# domsweep_layer(NAME [IN folder] [PUBLIC libraries...] [PRIVATE libraries...])
# The static library domsweep::NAME, from the files of that one folder, or else from all under
# src/NAME. Those in a folder named cuda need DOMSWEEP_CUDA.
function(domsweep_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" IN "PUBLIC;PRIVATE")
  if(layer_IN)
    file(GLOB sources CONFIGURE_DEPENDS ${layer_IN}/*.?pp)
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/* include/domsweep/${name}/*)
  endif()
  domsweep_check_includes(${name} ${sources})
  list(FILTER sources INCLUDE REGEX "\\.(cpp|cu)$")
  if(NOT DOMSWEEP_CUDA)
    list(FILTER sources EXCLUDE REGEX "/cuda/[^/]+$")
  endif()
  add_library(domsweep_${name} STATIC ${sources})
  domsweep_compile_by_folder(domsweep_${name} ${sources})
  add_library(domsweep::${name} ALIAS domsweep_${name})
  set_target_properties(domsweep_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS domsweep_${name} EXPORT layers INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  target_compile_features(domsweep_${name} PUBLIC cxx_std_20)
  target_include_directories(domsweep_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(domsweep_${name}
    PUBLIC ${layer_PUBLIC}
    PRIVATE ${layer_PRIVATE} $<BUILD_LOCAL_INTERFACE:domsweep_warnings>)
endfunction()
