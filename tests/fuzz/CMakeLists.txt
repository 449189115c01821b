# Without DOMSWEEP_FUZZ the harnesses are only compiled, so that they keep up with the code.
function(domsweep_fuzzer name)
  if(DOMSWEEP_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp entry.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp entry.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
endfunction()

domsweep_fuzzer(readers domsweep::data)
domsweep_fuzzer(tokenizers domsweep::text)
domsweep_fuzzer(safetensors domsweep::core torch)

# The loader alone, since the rest of its layer takes minutes under the sanitizers.
if(DOMSWEEP_FUZZ)
  foreach(source checkpoint encoder_config layout tensor_names)
    target_sources(fuzz_safetensors PRIVATE ${PROJECT_SOURCE_DIR}/src/nn/${source}.cpp)
  endforeach()
endif()
