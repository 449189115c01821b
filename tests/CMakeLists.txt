find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# domsweep_unit_tests(LAYER): one program from tests/unit/LAYER, linked to that layer alone.
function(domsweep_unit_tests layer)
  file(GLOB sources CONFIGURE_DEPENDS unit/${layer}/*.cpp)
  add_executable(${layer}_tests ${sources})
  target_include_directories(${layer}_tests PRIVATE . unit ../src)
  target_compile_options(${layer}_tests PRIVATE -O0)
  target_link_libraries(${layer}_tests PRIVATE domsweep::${layer} GTest::gmock_main rapidcheck)
  gtest_discover_tests(${layer}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 120 ENVIRONMENT "RC_PARAMS=seed=1" ENVIRONMENT_MODIFICATION UCX_MEM_EVENTS=set:no)
endfunction()

foreach(layer core text config data train acquire store sweep cluster jobs)
  domsweep_unit_tests(${layer})
endforeach()

add_library(simulated_gpu STATIC device/simulated_gpu.cpp device/simulated_threads.cpp
  device/traffic.cpp)
target_include_directories(simulated_gpu PUBLIC . PRIVATE ../src)
target_compile_options(simulated_gpu PRIVATE -O2)
target_link_libraries(simulated_gpu PUBLIC domsweep::nn)
target_link_libraries(train_tests PRIVATE simulated_gpu)

add_executable(domsweep_on_simulated_gpu device/simulated_main.cpp)
target_link_libraries(domsweep_on_simulated_gpu PRIVATE domsweep::cli simulated_gpu)

add_executable(group_tests mpi/group_test.cpp)
target_include_directories(group_tests PRIVATE unit)
target_compile_options(group_tests PRIVATE -O0)
target_link_libraries(group_tests PRIVATE domsweep::cluster GTest::gmock)
foreach(ranks 2 3)
  add_test(NAME Group.OfSize${ranks} COMMAND ${MPIEXEC_EXECUTABLE} --allow-run-as-root
    --host localhost:${ranks} --bind-to none $<TARGET_FILE:group_tests>)
  set_tests_properties(Group.OfSize${ranks} PROPERTIES TIMEOUT 120)  # A deadlock fails.
endforeach()

add_subdirectory(fuzz)

add_library(own_method OBJECT ../examples/own_method/main.cpp)
target_link_libraries(own_method PRIVATE domsweep::cli)

add_executable(dispatch bench/dispatch.cpp)
target_link_libraries(dispatch PRIVATE domsweep::cluster)

# The engine's insides as a Python module, to set beside transformers and the other references.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED)
pybind11_add_module(engine NO_EXTRAS reference/engine.cpp reference/learning.cpp reference/orders.cpp
  reference/statistics.cpp device/specimen.cpp device/bindings.cpp)
target_include_directories(engine PRIVATE . ../src)
target_compile_options(engine PRIVATE -O1)
target_link_libraries(engine PRIVATE domsweep::jobs hwy::hwy simulated_gpu)
set_target_properties(engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
