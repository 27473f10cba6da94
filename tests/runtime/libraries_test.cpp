// Finding the drivers' libraries, and saying what is wrong with them.
#include "backends/gpu/runtime/libraries.hpp"

#include <gmock/gmock.h>

#include "backends/gpu/runtime/code_object.hpp"
#include "files/ffmpeg.hpp"
#include "support/environment.hpp"

namespace relume::gpu {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Libraries : public testing::Test {
 protected:
  void place(const char* mock, const std::string& name) {
    fs::create_directories((root / name).parent_path());
    fs::copy_file(test::build_folder() / "mocks" / mock, root / name);
  }
  std::string devices(const std::string& variable) {
    return files::run_to_end({"env", variable, test::build_folder() / "bin/relume", "devices"}).output;
  }

  test::TemporaryFolder root;
};

TEST_F(Libraries, RocmIsFoundInSteamsContainerWithWhatItNeeds) {
  place("libmock_hip.so", "opt/rocm-6.4.1/lib/libamdhip64.so.6");
  place("libmock_private.so", "run/host/usr/lib/x86_64-linux-gnu/libmock_private.so");
  fs::create_symlink("/etc/alternatives/rocm", root / "opt/rocm");
  EXPECT_NE(find_hip_library(root.path()).find("hipInit"), nullptr);
}

TEST_F(Libraries, OneThatCannotBeLoadedIsNotCalledMissing) {
  place("libmock_hip.so", "libamdhip64.so.6");
  EXPECT_THAT(devices("LD_LIBRARY_PATH=" + root.path().string()), HasSubstr("libmock_private.so"));
}

TEST_F(Libraries, ADriverOlderThanTheKernelsIsNamed) {
  if (RELUME_NVCC_MAJOR < 13 || find_code_object(embedded_code_objects(), "sm_90") == nullptr) {
    GTEST_SKIP() << "needs kernels from nvcc 13";
  }
  place("libmock_cuda.so", "libcuda.so.1");
  EXPECT_THAT(devices("LD_LIBRARY_PATH=" + root.path().string()), HasSubstr("need driver 580"));
}

}  // namespace
}  // namespace relume::gpu
