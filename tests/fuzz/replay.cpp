#include "fuzz/target.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

// Seeds must stay valid, or the fuzzer would never get past the first checks. Other files are old finds.
TEST(Fuzz, RELUME_FUZZ_TARGET) {
  const std::string target = testing::UnitTest::GetInstance()->current_test_info()->name();
  int seeds = 0;
  for (const auto& file : std::filesystem::directory_iterator(data_file("fuzz/" + target))) {
    const bool is_seed = file.path().extension() == ".seed";
    EXPECT_EQ(accepts(MappedFile(file.path()).bytes()), is_seed) << file.path();
    seeds += is_seed ? 1 : 0;
  }
  EXPECT_GT(seeds, 0);
}

}  // namespace
}  // namespace relume::test
