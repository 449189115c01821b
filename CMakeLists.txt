cmake_minimum_required(VERSION 3.28)
project(domsweep VERSION 0.1.0 LANGUAGES C CXX)

option(DOMSWEEP_WERROR "Treat warnings in the product's source as errors" OFF)
option(DOMSWEEP_CUDA "Build for NVIDIA GPUs, with NCCL" OFF)
option(DOMSWEEP_TESTS "Build the tests and the benchmark" ON)
option(DOMSWEEP_FUZZ "Link the fuzzers, which takes clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Else CMake pads the search path with empty entries, which stand for the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(cmake/BuiltIn.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layer.cmake)
find_package(Python REQUIRED COMPONENTS Interpreter)  # It draws the report.

# A layer may use only those above it in this list.
domsweep_layer(core PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE spdlog::spdlog PkgConfig::xxhash)
domsweep_layer(text PUBLIC domsweep::core PRIVATE ICU::uc OpenSSL::Crypto)
domsweep_layer(config PUBLIC domsweep::core PRIVATE domsweep::text tomlplusplus::tomlplusplus)
domsweep_layer(stats PUBLIC domsweep::core PRIVATE ICU::uc OpenMP::OpenMP_CXX)
domsweep_layer(data
  PUBLIC domsweep::config
  PRIVATE domsweep::stats domsweep::text Arrow::arrow_shared Parquet::parquet_shared
          simdjson::simdjson LibArchive::LibArchive ICU::uc)
domsweep_layer(hub PUBLIC domsweep::core PRIVATE CURL::libcurl OpenSSL::Crypto)
domsweep_layer(nn
  PUBLIC domsweep::core torch
  PRIVATE DNNL::dnnl hwy::hwy OpenMP::OpenMP_CXX)
domsweep_layer(train PUBLIC domsweep::nn)
domsweep_layer(acquire PUBLIC domsweep::core PRIVATE domsweep::nn domsweep::text xgboost::xgboost)
domsweep_layer(store PUBLIC domsweep::core PRIVATE HighFive::HighFive)
domsweep_layer(sweep PUBLIC domsweep::store)
domsweep_layer(cluster PUBLIC domsweep::sweep domsweep::train PRIVATE MPI::MPI_C)
domsweep_layer(inputs IN jobs/inputs PUBLIC domsweep::data domsweep::hub domsweep::nn domsweep::text)
domsweep_layer(problems IN jobs/problems PUBLIC domsweep::acquire domsweep::inputs domsweep::stats)
domsweep_layer(learn IN jobs/learn PUBLIC domsweep::problems domsweep::store domsweep::train)
domsweep_layer(operations IN jobs/operations PUBLIC domsweep::learn domsweep::sweep)
domsweep_layer(planning IN jobs/planning PUBLIC domsweep::operations)
domsweep_layer(outputs IN jobs/outputs PUBLIC domsweep::cluster domsweep::planning)
domsweep_layer(search IN jobs/search PUBLIC domsweep::planning)
domsweep_layer(order IN jobs/order PUBLIC domsweep::outputs)
domsweep_layer(analyses IN jobs/analyses PUBLIC domsweep::order)
domsweep_layer(jobs IN jobs PUBLIC domsweep::analyses domsweep::search)
domsweep_layer(cli PUBLIC domsweep::acquire PRIVATE domsweep::jobs CLI11::CLI11)

# These only direct the work, and compile in two thirds of the time with less optimization.
foreach(layer config hub planning outputs analyses jobs cli)
  target_compile_options(domsweep_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

target_include_directories(domsweep_stats SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
target_include_directories(domsweep_operations SYSTEM PUBLIC $<BUILD_INTERFACE:${BOOST_INCLUDE_DIR}>)

# A cluster's own headers go before any copy that came with the other libraries.
target_include_directories(domsweep_store SYSTEM BEFORE PRIVATE ${HDF5_INCLUDE_DIRS})
target_include_directories(domsweep_cluster SYSTEM BEFORE PRIVATE ${MPI_C_INCLUDE_DIRS})

# Highway includes each kernel file again, by name, once per instruction set.
target_include_directories(domsweep_nn PRIVATE src)
target_compile_definitions(domsweep_nn PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_RVV)")
target_compile_definitions(domsweep_cluster PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_include_directories(domsweep_inputs PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
if(DOMSWEEP_CUDA)
  target_compile_definitions(domsweep_nn PUBLIC DOMSWEEP_CUDA)
  target_link_libraries(domsweep_train PRIVATE NCCL::nccl)
endif()

set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB_RECURSE built_in CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  slurm/*.sbatch jobs/*.py analysis/*.py analysis/*.html)
domsweep_build_in(${generated}/built_in_files.inc ${built_in})
domsweep_build_in(${generated}/workbook_script.inc src/data/workbook.py)
configure_file(cmake/build_facts.hpp.in ${generated}/build_facts.hpp)
add_custom_target(commit
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated}/commit.hpp -P cmake/Commit.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} BYPRODUCTS ${generated}/commit.hpp VERBATIM)
add_dependencies(domsweep_outputs commit)
foreach(layer core data cluster outputs jobs)
  target_include_directories(domsweep_${layer} PRIVATE ${generated})
endforeach()

add_executable(domsweep src/main.cpp)
target_link_libraries(domsweep PRIVATE domsweep::cli domsweep_warnings)
include(cmake/Install.cmake)

if(DOMSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
