# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the repository's root.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
source scripts/chips.sh
source scripts/packages.sh

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

usage() {
  printf 'usage: %s\n' "$*" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

is_installed() { dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed; }

apt_get() {
  local elevate=()
  ((EUID == 0)) || elevate=(sudo)
  "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

# Installs those of the packages that are missing. Where it cannot, it names them and lets the job try anyway:
# another system has them under other names.
install_packages() (
  exec 9<scripts/packages.sh && flock 9 # scripts may run side by side
  if ! have apt-get; then
    say "This is not Debian. Make sure that you have the equivalents of: $*"
    return
  fi
  local package missing=() offered=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)) && ! have sudo; then
    say "There is no sudo. As root, run: apt-get install ${missing[*]}"
    return
  fi

  say "Installing ${missing[*]}"
  apt_get update || say "Some package lists could not be updated"
  for package in "${missing[@]}"; do
    if [[ $(LC_ALL=C apt-cache policy "$package") == *"Candidate: "[0-9]* ]]; then
      offered+=("$package")
    else
      say "This system does not offer $package; going on without it"
    fi
  done
  ((${#offered[@]} == 0)) || apt_get install --yes --no-install-recommends "${offered[@]}" ||
    die "could not install ${offered[*]}"
)

# Without it the build goes on, and says which of Vulkan's tiers it leaves out.
fetch_glslang() { scripts/glslang || say "Going on with the system's glslang"; }

# fetch_from_conda_forge PACKAGE: into .deps/PACKAGE, if there is micromamba.
fetch_from_conda_forge() {
  [[ -d .deps/$1/bin ]] && return
  have micromamba && say "Fetching $1" &&
    micromamba create --yes --quiet --prefix "$PWD/.deps/$1" --override-channels --channel conda-forge "$1"
}

launcher=()
if have ccache; then launcher=(-DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache); fi

# configure_for CHIPS PRESET: CHIPS names a function of scripts/chips.sh.
configure_for() {
  local options
  mapfile -t options < <("$1")
  configure "$2" "${options[@]}"
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  local options=("${launcher[@]}") cache=build/$1/CMakeCache.txt
  if [[ $1 == release || $1 == test ]]; then cache=build/CMakeCache.txt; fi
  # CMake refuses a cache that was made for another path, as after the checkout has been moved or copied.
  if [[ -f $cache ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$cache"; then
    options+=(--fresh)
  fi
  say "Configuring"
  cmake --preset "$@" --log-level=NOTICE "${options[@]}" >&2
}

# build TARGET...
build() {
  say "Building"
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2
}
