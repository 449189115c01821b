# The model and the trainer alone, against nothing but the PyTorch of a pip install.
cmake_minimum_required(VERSION 3.25)
project(domsweep_standalone LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import torch; print(torch.__path__[0], torch.version.cuda or '', sep=';', end='')"
  OUTPUT_VARIABLE about_torch COMMAND_ERROR_IS_FATAL ANY)
list(GET about_torch 0 torch)
list(GET about_torch 1 torch_cuda_version)

file(GLOB sources ${root}/src/nn/*.cpp ${root}/src/nn/ops/*.cpp ${root}/src/train/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(checkpoint|encoder_config).cpp$")  # They read files.
Python_add_library(engine MODULE WITH_SOABI engine.cpp ../specimen.cpp ../bindings.cpp
  ../simulated_gpu.cpp ../simulated_threads.cpp ../traffic.cpp ${sources}
  ${root}/src/core/random.cpp ${root}/src/core/stop.cpp)
target_include_directories(engine PRIVATE ${root}/include ${root}/src ${root}/tests)
target_include_directories(engine SYSTEM PRIVATE ${torch}/include)  # With fmt and pybind11.
target_compile_definitions(engine PRIVATE FMT_HEADER_ONLY)
target_link_directories(engine PRIVATE ${torch}/lib)
target_link_libraries(engine PRIVATE torch_cpu c10)

if(torch_cuda_version)
  list(APPEND CMAKE_PREFIX_PATH ${torch}/../nvidia/nccl)
  include(${root}/cmake/Cuda.cmake)
  find_package(CUDAToolkit REQUIRED)
  file(GLOB cuda_sources ${root}/src/nn/ops/cuda/*.cpp ${root}/src/nn/ops/cuda/*.cu
    ${root}/src/train/cuda/*.cpp)
  # The toolkit may lack cuBLAS's headers, which pip's packages bring.
  file(GLOB pip_headers ${torch}/../nvidia/*/include)
  list(TRANSFORM pip_headers PREPEND -idirafter)
  target_compile_options(engine PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${pip_headers}>")
  target_sources(engine PRIVATE ${cuda_sources})
  target_compile_definitions(engine PRIVATE DOMSWEEP_CUDA)
  target_compile_options(engine PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)  # CMake 3.25.1 omits it.
  target_link_libraries(engine PRIVATE torch_cuda c10_cuda NCCL::nccl CUDA::cudart)
  set_target_properties(engine PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
endif()
