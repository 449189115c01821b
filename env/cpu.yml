# Everything that builds, runs and tests domsweep on a CPU. ./run installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=15
  - cmake>=3.28
  - ninja
  - ccache
  - pkg-config
  # Engine. Results are reproducible for one set of versions, so numerical libraries are pinned.
  - libtorch=2.14=cpu_mkl*
  - libxgboost=3.4=cpu*
  - libhwy=1.4
  - onednn=3.13=omp*
  - openmpi=5.0
  - hdf5=1.14=nompi*
  - highfive=3
  - libarrow=25
  - libparquet=25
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
  - pyarrow=25
  # Tests, and the independent references they compare against
  - gtest=1.17
  - rapidcheck
  - pybind11=3
  - pytest=9
  - pytest-xdist=3
  - pytorch=2.14=cpu_mkl*
  - transformers=5
  - py-xgboost=3.4=cpu*
  - scikit-learn=1
  - scipy=1
  - pot=0.9
