# The compiler for tests/fuzz/run, which takes the libraries from env/cpu.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  - compiler-rt=22
  - llvm-openmp
  - llvm-tools=22
