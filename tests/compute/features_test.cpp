// Adding a tier's features to a program's request for a device.
#include "backends/vulkan/features.hpp"

#include <gtest/gtest.h>

namespace relume::vulkan::compute {
namespace {

int count_structs(const VkDeviceCreateInfo& info) {
  int count = 0;
  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr;
       link = link->pNext)
    ++count;
  return count;
}

TEST(DeviceRequest, EnablesJustTheTierThatWasAskedFor) {
  const VkDeviceCreateInfo bare{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
  EXPECT_EQ(enabled_by(bare).lacks, "shaderInt64");
  for (const Tier tier : {Tier::plain, Tier::halves, Tier::e4m3})
    EXPECT_EQ(enabled_by(DeviceRequest(bare, tier).info()).tier, tier);
}

TEST(DeviceRequest, KeepsTheProgramsOwnFeaturesAndExtensions) {
  const VkPhysicalDeviceFeatures own{.geometryShader = VK_TRUE};
  const char* const extensions[] = {"VK_KHR_swapchain", "VK_KHR_cooperative_matrix"};
  const DeviceRequest request(
      {.enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions, .pEnabledFeatures = &own},
      Tier::halves);
  EXPECT_EQ(request.info().pEnabledFeatures->geometryShader, VK_TRUE);
  EXPECT_EQ(request.info().enabledExtensionCount, 2U);
  EXPECT_EQ(own.shaderInt64, VK_FALSE);
}

// Vulkan forbids a feature's own struct beside that of its version.
TEST(DeviceRequest, SetsAFeatureInTheStructOfItsVersion) {
  VkPhysicalDeviceVulkan13Features thirteen{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features twelve{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &thirteen};
  VkPhysicalDeviceFeatures2 first{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &twelve};
  const DeviceRequest request({VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &first}, Tier::halves);
  EXPECT_EQ(enabled_by(request.info()).tier, Tier::halves);
  EXPECT_EQ(count_structs(request.info()), 4);
  EXPECT_EQ(request.info().pEnabledFeatures, nullptr);
  EXPECT_TRUE(first.features.shaderInt64 && twelve.bufferDeviceAddress && thirteen.computeFullSubgroups);
  EXPECT_FALSE(twelve.shaderInt8);
}

TEST(DeviceRequest, AFeatureWithoutItsExtensionDoesNotCount) {
  const DeviceRequest request({VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO}, Tier::e4m3);
  VkDeviceCreateInfo info = request.info();
  --info.enabledExtensionCount;
  EXPECT_EQ(enabled_by(info).tier, Tier::halves);
  EXPECT_EQ(enabled_by(info).lacks, "shaderFloat8");
}

}  // namespace
}  // namespace relume::vulkan::compute
