// The copy shader must show the very bytes that the driver's copies do.
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <relume/relume.hpp>

#include "fixture.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* uses_shader = "interop: a shader copies";

class Copies : public Offscreen {
 protected:
  // The last of two frames, in a window that no group of threads divides.
  std::string shown(VkFormat format, const std::string& pixels, const Words& options) {
    std::filesystem::remove_all(folder / ".local");
    view(options, Words{"open", "75", "51", std::to_string(format), "0", pixels} + draw_and_save("frame", 2));
    return content_of(folder / "frame");
  }

  void expect_alike(const Words& options) {
    // Finite halves of every sign and size, subnormals included. As bytes, they hold every value.
    std::string halves;
    for (std::uint16_t bits = 0, count = 0; count < 0xFFFF; bits += 0x9E37, ++count) {
      if ((bits & 0x7C00) != 0x7C00) halves += {static_cast<char>(bits), static_cast<char>(bits >> 8)};
    }
    save(folder / "halves", halves);
    const Words split{"--split-view", "--set", "SplitPosition=0.3"};
    for (const VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                  VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT}) {
      SCOPED_TRACE(format);
      const std::string by_driver =
          shown(format, "halves", options + split + Words{"--set", "CopyShader=off"});
      EXPECT_THAT(log(), Not(HasSubstr(uses_shader)));
      EXPECT_FALSE(halves.starts_with(by_driver)) << "the pass changed nothing";
      EXPECT_TRUE(shown(format, "halves", options + split + Words{"--set", "CopyShader=on"}) == by_driver);
      EXPECT_THAT(log(), HasSubstr(uses_shader));
    }
  }
};

TEST_F(Copies, AreAlikeInEachFormat) { expect_alike({}); }

TEST_F(Copies, AreLeftToOtherDriversThanNvidias) {
  shown(VK_FORMAT_B8G8R8A8_UNORM, "scene", {});
  EXPECT_THAT(log(), testing::AllOf(HasSubstr("2 of 2 jobs done"), Not(HasSubstr("shader"))));
}

TEST_F(Copies, FallToTheDriverWhereShadersCannotWrite) {
  view({"--set", "CopyShader=on"},
       Words{"open", "96", "64", std::to_string(VK_FORMAT_B8G8R8A8_SRGB), "0", "scene"} +
           draw_and_save("frame"));
  expect_enhanced("frame");
  EXPECT_THAT(log(), HasSubstr("no copy shader: shaders cannot write"));
}

TEST_F(Copies, CostTheSwapchainNoStorageUsageWhileThePassIsOff) {
  environment.emplace_back("VULKAN_STANDIN=offscreen nvidia");
  EXPECT_THAT(view({}, open_scene()).out, HasSubstr("swapchain with storage usage"));
  EXPECT_THAT(view({"--set", "Enabled=off"}, open_scene()).out, HasSubstr("swapchain without storage usage"));
}

TEST_F(Copies, ServeSeveralFormatsOnlyUnderDxvk) {
  for (const std::string quirks : {"mutable", "mutable dxvk"}) {
    std::filesystem::remove_all(folder / ".local");
    environment.push_back("VIEWER_QUIRKS=" + quirks);
    view({"--set", "CopyShader=on"}, open_scene() + draw_and_save("frame"));
    expect_enhanced("frame");
    EXPECT_THAT(log(), HasSubstr(quirks == "mutable" ? "has several formats" : uses_shader));
  }
}

TEST_F(Copies, NeedNoFeatureThatAProgramCanTurnOff) {
  std::erase(environment, "VIEWER_VALIDATE=1");  // it is older than Vulkan 1.4
  environment.emplace_back("VIEWER_QUIRKS=features-1.4");
  view({"--set", "CopyShader=on"}, open_scene() + draw_and_save("frame"));
  expect_enhanced("frame");
  EXPECT_THAT(log(), HasSubstr(uses_shader));
}

TEST_F(Copies, ReachSharedMemory) {
  USE_HIP("offscreen");
  view({"--set", "CopyShader=on"}, open_scene() + draw_and_save("frame"));
  expect_enhanced("frame");
  EXPECT_THAT(log(), testing::AllOf(HasSubstr(uses_shader), HasSubstr("1 of 1 jobs done, 0 host copies")));
}

// On the machine's own Vulkan driver.
class GpuCopies : public Copies {
 protected:
  void SetUp() override {
    const auto usable = [](const relume_device_info& device) { return *device.unusable == 0; };
    if (std::ranges::none_of(api::Device::list("cuda"), usable)) SKIP_OR_FAIL("cuda", "there is no GPU");
    make_home();
    device = "auto";  // NVIDIA's sums are halves, so the CPU's picture is not the same
    environment = environment + Words{"VULKAN_STANDIN=offscreen", "RELUME_DEVICE=auto"};
  }
};

TEST_F(GpuCopies, AreAlikeInEachFormat) {
  expect_alike({"--set", "History=on"});
  EXPECT_THAT(log(), HasSubstr("2 of 2 jobs done, 0 host copies"));
}

TEST_F(GpuCopies, MatchEnhanceOnEachRoute) {
  for (const char* route : {"ZeroCopy=on", "SharedSemaphores=off", "ZeroCopy=off"}) {
    // The scene comes last, after another picture, so that a stale buffer would show.
    const Words noise{"open", "96", "64", "44", "0", "tiny.safetensors"};
    view({"--set", route}, noise + Words{"alternate", "scene"} + draw_and_save("frame", 100));
    expect_enhanced("frame");
    view({"--set", route, "--mode", "async"}, open_scene() + Words{"await-change", "save", "0", "frame"});
    expect_enhanced("frame");
  }
}

}  // namespace
}  // namespace relume::test
