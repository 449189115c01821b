# A conda package for CPUs: rattler-build build --recipe env/recipe.yaml --channel conda-forge
package:
  name: domsweep
  version: 0.1.0

source:
  path: ..

build:
  script:
    - >-
      cmake -B "$SRC_DIR/../build" -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DPython_EXECUTABLE="$PREFIX/bin/python" -DMPIEXEC_EXECUTABLE="$PREFIX/bin/mpirun"
      -DDOMSWEEP_TESTS=OFF
    - cmake --build "$SRC_DIR/../build" --target install --parallel "$CPU_COUNT"

requirements:
  build:
    - gcc_linux-64 15.*
    - gxx_linux-64 15.*
    - cmake >=3.28
    - git
    - ninja
    - pkg-config
  host:
    - cli11 2.*
    - fmt 12.*
    - hdf5 1.14.* nompi*
    - highfive 3.*
    - icu 78.*
    - libarchive 3.8.*
    - libarrow 25.*
    - libboost-headers 1.*
    - libcurl 8.*
    - libhwy 1.4.*
    - libparquet 25.*
    - libtorch 2.14.* cpu_mkl*
    - libxgboost 3.4.* cpu*
    - llvm-openmp
    - nlohmann_json 3.*
    - onednn 3.13.* omp*
    - openmpi 5.0.*
    - openssl 3.*
    - python 3.13.*
    - simdjson 4.*
    - spdlog 1.17.*
    - tomlplusplus 3.*
    - xxhash 0.8.*
  run:
    - cloudpickle 3.*
    - h5py 3.*
    - jinja2 3.*
    - libtorch 2.14.* cpu_mkl*
    - libxgboost 3.4.* cpu*
    - matplotlib-base 3.*
    - openpyxl 3.1.*
    - pandas 3.*
    - python
    - tomlplusplus 3.*

tests:
  - script:
      - domsweep --version
      - domsweep demo --ranks 2 --out demo
      - test -s demo/report.html
      - python -c "import domsweep; print(domsweep.open('demo').table('grid'))"

about:
  summary: Multi-domain active learning over MPI
