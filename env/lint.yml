# The formatters and linters that .ci/run applies.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang=22  # For its built-in headers.
  - clang-tools=22
  - clang-format=22
  - ruff=0.16
  - shellcheck=0.11
  - mypy=1.20
