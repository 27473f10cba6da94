#!/usr/bin/env bash
# check.sh archive|deb|git BUILD_FOLDER: uses relume from outside the checkout, as another project would.
set -euo pipefail
checkout=$PWD
build=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/package/consumer "$work"
cp examples/host_memory.c "$work/consumer"
cp tests/data/courtyard/courtyard_0001.exr "$work/frame.exr"
cd "$work"

skip() {
  printf 'Package: Skipped\n%s\n' "$1"
  exit 77
}

# enhances PREFIX
enhances() {
  "$1/bin/relume" model synth --seed 1 --topology tiny -o tiny.safetensors
  "$1/bin/relume" enhance frame.exr --model tiny.safetensors --model-resolution 0.25 -o frame.png
  [[ -s frame.png && -s $1/share/doc/relume/copyright ]]
}

# builds_with_cmake OPTION...
builds_with_cmake() {
  cmake -S consumer -B consumer/build -G Ninja "$@"
  cmake --build consumer/build
  consumer/build/example | grep 'frame 2'
}

# builds_with_pkg_config PREFIX
builds_with_pkg_config() {
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name relume.pc)")
  export PKG_CONFIG_PATH
  read -ra flags <<<"$(pkg-config --cflags --libs relume)"
  cc consumer/host_memory.c "${flags[@]}" -o example
  LD_LIBRARY_PATH=$(pkg-config --variable=libdir relume) ./example | grep 'frame 2'
}

# needs_only_the_c_library PREFIX: runs it in a root that holds nothing else.
needs_only_the_c_library() {
  unshare --map-root-user true || { echo "not tried alone: this system has no user namespaces" && return; }
  cp --parents -L /lib64/ld-linux-x86-64.so.2 /lib/x86_64-linux-gnu/lib{c.so.6,m.so.6} .
  mkdir -p proc/self
  ln -s "/$1/bin/relume" proc/self/exe
  unshare --map-root-user --root="$work" "/$1/bin/relume" enhance frame.png --device cpu -o alone.avif
  [[ -s alone.avif ]]
}

# installs_and_removes PREFIX
installs_and_removes() {
  export HOME="$work/a player's home" XDG_DATA_HOME='' XDG_CONFIG_HOME=''
  mkdir -p "$HOME/.local/share/relume"
  touch "$HOME/.local/share/relume/mine.safetensors"
  "$1/install"
  rm -r "$1"
  "$HOME/.local/share/relume/program/install"
  { "$HOME/.local/bin/relume" doctor || true; } | grep 'implicit_layer.d/relume.json: registered'
  "$HOME/.local/share/relume/program/install" --remove
  [[ $(find "$HOME" ! -type d -printf '%f') == mine.safetensors ]]
}

case $1 in
  archive)
    command -v patchelf || skip "needs patchelf"
    "$checkout/scripts/archive" "$build" "$work"
    mkdir prefix
    tar -xf relume-*.tar.gz -C prefix --strip-components=1
    enhances prefix
    builds_with_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
    builds_with_pkg_config "$work/prefix"
    needs_only_the_c_library prefix
    installs_and_removes prefix
    ;;
  deb)
    command -v dpkg-shlibdeps || skip "needs dpkg-dev"
    cpack --config "$build/CPackConfig.cmake" -B "$work"
    dpkg-deb --field relume_*.deb Depends | grep libopenexr
    dpkg-deb --extract relume_*.deb root
    enhances root/usr
    ;;
  git)
    [[ -v RELUME_TEST_FULL ]] || skip "slow: runs under scripts/test --full"
    commit=$(git -C "$checkout" rev-parse HEAD) || skip "needs a git checkout"
    builds_with_cmake -DRELUME_URL="file://$checkout" -DRELUME_COMMIT="$commit" \
      -DRELUME_CUDA_ARCHITECTURES= -DRELUME_HIP_ARCHITECTURES=
    ;;
  *) exit 2 ;;
esac
