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

pack() { cpack --config "$build/CPackConfig.cmake" -G "$1" -B "$work"; }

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

case $1 in
  archive)
    pack TGZ
    mkdir prefix
    tar -xf relume-*.tar.gz -C prefix --strip-components=1
    enhances prefix
    builds_with_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
    builds_with_pkg_config "$work/prefix"
    ;;
  deb)
    command -v dpkg-shlibdeps || skip "needs dpkg-dev"
    pack DEB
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
