# domsweep_build_in(OUTPUT FILES...): their names and texts as C++ initialisers, so that the program
# needs no file beside it.
function(domsweep_build_in output)
  foreach(name IN LISTS ARGN)
    file(READ ${name} text)
    string(APPEND entries "{\"${name}\", R\"built_in(${text})built_in\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()
