# shellcheck shell=bash
# Makes conda-forge environments, for ./run and .ci/run. They live outside the checkout and are
# named by their file's contents, so clones share them and an edited file gets a new one.

domsweep_home=${DOMSWEEP_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/domsweep}

fetch_micromamba() {
  local url=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64
  local sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
  local program=$domsweep_home/micromamba
  if [[ ! -x $program ]]; then
    curl --fail --location --silent --show-error --output "$program.partial" "$url" || return
    sha256sum --check --quiet <<<"$sha256  $program.partial" >&2 || return
    chmod +x "$program.partial" && mv "$program.partial" "$program" || return
  fi
  echo "$program"
}

# create_environment FILE PREFIX
create_environment() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda || fetch_micromamba) || {
    echo "Could not download micromamba. Put micromamba, mamba or conda on PATH." >&2
    return 1
  }
  echo "Installing $1 into $2 (once; a few minutes)" >&2
  rm -rf "$2"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$installer" env create --quiet --prefix "$2" --file "$1" >&2 </dev/null || {
    echo "That failed. For the cause, run: $installer env create --dry-run --prefix '$2' --file '$1'" >&2
    return 1
  }
  touch "$2/.complete"
}

# ensure_environment FILE: prints the environment's folder.
ensure_environment() {
  local digest prefix
  digest=$(sha256sum <"$1")
  prefix=$domsweep_home/$(basename "$1" .yml)-${digest:0:12}
  if [[ ! -f $prefix/.complete ]]; then
    mkdir -p "$domsweep_home"
    (
      flock 9
      [[ -f $prefix/.complete ]] || create_environment "$1" "$prefix"
    ) 9>"$domsweep_home/lock" || return
  fi
  echo "$prefix"
}
