# Everything that builds and runs domsweep on NVIDIA GPUs, from the V100 on. ./run installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-libraries-dev
  - cuda-nvtx-dev
  - cmake>=3.28
  - ninja
  - ccache
  - pkg-config
  # Engine
  - libtorch=2.10=cuda129_mkl*
  - nccl=2
  - libxgboost=3.4=cpu*
  - libhwy=1.4
  - onednn=3=omp*
  - openmpi=5.0
  - hdf5=1.14=nompi*
  - highfive=3
  - libarrow
  - libparquet
  - libarchive=3.8
  - simdjson=4
  - nlohmann_json=3
  - tomlplusplus=3
  - icu=78
  - libcurl=8
  - openssl=3
  - fmt=12
  - spdlog=1.17
  - xxhash=0.8
  - cli11=2
  - libboost-headers=1
  # The report
  - python=3.13
  - h5py=3
  - matplotlib-base=3
  - jinja2=3
  # Excel files
  - openpyxl=3.1
  # The Python package
  - cloudpickle=3
  - pandas=3
  - pyarrow
