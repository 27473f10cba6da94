# shellcheck shell=bash disable=SC2034
# The Debian packages that each job needs. Sourced by scripts/common.sh.

build_packages=(
  g++ cmake ninja-build pkgconf
  libboost1.81-dev libcli11-dev libfmt-dev libhwy-dev libmd-dev nlohmann-json3-dev
  libavif-dev libjpeg-dev libjxl-dev libjxr-dev liblcms2-dev libopenexr-dev libpng-dev libtiff-dev libwebp-dev
  glslang-tools libimgui-dev libvulkan-dev libxcb1-dev
)

radeon_packages=(clang-22 lld-22)

test_packages=(
  libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev libboost-context1.81-dev
  ffmpeg git llvm-22 python3 python3-dev python3-numpy python3-pytest time
  libgl1-mesa-dri mesa-utils mesa-vulkan-drivers vulkan-tools vulkan-validationlayers xvfb xdotool
)

sanitizer_packages=(clang-22 libclang-rt-22-dev libomp-22-dev)

lint_packages=(clang-format-22 clang-tidy-22 libomp-22-dev mypy shellcheck git)

packaging_packages=(dpkg-dev file patchelf)

windows_packages=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev dpkg-dev xz-utils)

wine_packages=(wine wine64 xvfb x11-apps libvulkan1 mesa-vulkan-drivers)
