#include "backends/vulkan/features.hpp"

#include <array>
#include <cstddef>
#include <cstdlib>
#include <span>

#include "backends/vulkan/newer_extensions.hpp"
#include "base/files.hpp"

namespace relume::vulkan::compute {
namespace {

// A flag within a struct of a chain.
struct Place {
  int type = -1;
  std::size_t offset = 0;
};

// A feature of a Vulkan version has two places, of which a chain may hold only one.
struct Feature {
  Tier tier;
  const char* name;
  Place own;
  Place in_version;
  const char* extension = nullptr;
};

#define RELUME_CORE_FEATURE(tier, field, Own, OWN, minor)            \
  {                                                                  \
    Tier::tier, #field,                                              \
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##OWN##_FEATURES,         \
         offsetof(VkPhysicalDevice##Own##Features, field)},          \
    {                                                                \
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_##minor##_FEATURES, \
          offsetof(VkPhysicalDeviceVulkan1##minor##Features, field)  \
    }                                                                \
  }

constexpr Feature wide_integers{Tier::plain,
                                "shaderInt64",
                                {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                 offsetof(VkPhysicalDeviceFeatures2, features.shaderInt64)}};

constexpr auto features = std::to_array<Feature>({
    RELUME_CORE_FEATURE(plain, shaderFloat16, ShaderFloat16Int8, SHADER_FLOAT16_INT8, 2),
    RELUME_CORE_FEATURE(plain, bufferDeviceAddress, BufferDeviceAddress, BUFFER_DEVICE_ADDRESS, 2),
    RELUME_CORE_FEATURE(plain, scalarBlockLayout, ScalarBlockLayout, SCALAR_BLOCK_LAYOUT, 2),
    {Tier::halves,
     "cooperativeMatrix",
     {matrix_features_type, offsetof(MatrixFeatures, matrices)},
     {},
     "VK_KHR_cooperative_matrix"},
    RELUME_CORE_FEATURE(halves, vulkanMemoryModel, VulkanMemoryModel, VULKAN_MEMORY_MODEL, 2),
    RELUME_CORE_FEATURE(halves, vulkanMemoryModelDeviceScope, VulkanMemoryModel, VULKAN_MEMORY_MODEL, 2),
    RELUME_CORE_FEATURE(halves, subgroupSizeControl, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL, 3),
    RELUME_CORE_FEATURE(halves, computeFullSubgroups, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL, 3),
    {Tier::e4m3,
     "shaderFloat8",
     {float8_features_type, offsetof(Float8Features, values)},
     {},
     "VK_EXT_shader_float8"},
    {Tier::e4m3,
     "shaderFloat8CooperativeMatrix",
     {float8_features_type, offsetof(Float8Features, matrices)},
     {},
     "VK_EXT_shader_float8"},
    RELUME_CORE_FEATURE(e4m3, shaderInt8, ShaderFloat16Int8, SHADER_FLOAT16_INT8, 2),
});

#undef RELUME_CORE_FEATURE

VkBool32* find_flag(const void* chain, Place place) {
  const auto* found = find_in_chain<std::byte>(chain, place.type);
  return found == nullptr ? nullptr
                          : reinterpret_cast<VkBool32*>(const_cast<std::byte*>(found) + place.offset);
}

VkBool32* find_flag(const void* chain, const Feature& feature) {
  VkBool32* flag = find_flag(chain, feature.own);
  return flag != nullptr ? flag : find_flag(chain, feature.in_version);
}

bool lists(std::span<const char* const> extensions, std::string_view name) {
  return std::ranges::find(extensions, name) != extensions.end();
}

template <class Has>
Support support_by(bool has_wide_integers, Has has) {
  if (!has_wide_integers) return {Tier::none, wide_integers.name};
  const auto missing = std::ranges::find_if_not(features, has);
  if (missing == features.end()) return {Tier::e4m3};
  return {static_cast<Tier>(static_cast<int>(missing->tier) - 1), missing->name};
}

// For a player whose driver crashes on a tier, which no check at the start could survive.
Tier highest_allowed() {
  const char* given = std::getenv("RELUME_VULKAN_TIER");
  const std::string_view name = given != nullptr ? given : "";
  if (name == "plain") return Tier::plain;
  if (name == "halves") return Tier::halves;
  if (name.empty() || name == "e4m3") return Tier::e4m3;
  fail(Fault::invalid_argument, "RELUME_VULKAN_TIER is '{}'; use plain, halves or e4m3", printable(name));
}

}  // namespace

const char* name_of(Tier tier) {
  constexpr std::array names{"", "no matrices", "half matrices", "E4M3 matrices"};
  return names.at(static_cast<std::size_t>(tier));
}

VkPhysicalDeviceProperties PhysicalDevice::properties() const {
  VkPhysicalDeviceProperties found{};
  instance.GetPhysicalDeviceProperties(handle, &found);
  return found;
}

std::vector<VkQueueFamilyProperties> PhysicalDevice::queue_families() const {
  return list_of<VkQueueFamilyProperties>([&](std::uint32_t* count, VkQueueFamilyProperties* families) {
    instance.GetPhysicalDeviceQueueFamilyProperties(handle, count, families);
  });
}

Support offered_by(const PhysicalDevice& gpu) {
  const VkPhysicalDeviceProperties properties = gpu.properties();
  if (properties.apiVersion < VK_API_VERSION_1_3) return {Tier::none, "Vulkan 1.3"};
  const VkPhysicalDeviceLimits& limits = properties.limits;
  if (limits.maxComputeWorkGroupInvocations < 512 || limits.maxComputeSharedMemorySize < 32768)
    return {Tier::none, "workgroups of 512 threads with 32 KiB"};
  const auto waves = gpu.properties<VkPhysicalDeviceSubgroupProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  constexpr VkFlags operations = VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  if ((waves.supportedOperations & operations) != operations || waves.subgroupSize < 4 ||
      waves.subgroupSize > 64)
    return {Tier::none, "subgroups of 4 to 64 lanes with shuffles"};

  VkPhysicalDeviceFeatures2 first{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  gpu.instance.GetPhysicalDeviceFeatures2(gpu.handle, &first);
  const Support offered = support_by(first.features.shaderInt64 != VK_FALSE, [&](const Feature& feature) {
    if (feature.extension != nullptr && !has_extension(gpu.instance, gpu.handle, feature.extension))
      return false;
    struct {
      int type;
      void* next;
      VkBool32 flags[4];
    } own{feature.own.type};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &own};
    gpu.instance.GetPhysicalDeviceFeatures2(gpu.handle, &all);
    return *find_flag(&own, feature.own) != VK_FALSE;
  });
  return {std::min(offered.tier, highest_allowed()), offered.lacks};
}

Support enabled_by(const VkDeviceCreateInfo& info) {
  const auto is_enabled = [&](const Feature& feature) {
    const VkBool32* flag = find_flag(info.pNext, feature);
    return flag != nullptr && *flag != VK_FALSE &&
           (feature.extension == nullptr ||
            lists({info.ppEnabledExtensionNames, info.enabledExtensionCount}, feature.extension));
  };
  const VkPhysicalDeviceFeatures* first = info.pEnabledFeatures;
  return support_by(first != nullptr ? first->shaderInt64 != VK_FALSE : is_enabled(wide_integers),
                    is_enabled);
}

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original, Tier tier)
    : info_(original),
      extensions_(original.ppEnabledExtensionNames,
                  original.ppEnabledExtensionNames + original.enabledExtensionCount) {
  if (lists(extensions_, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
    fail(Fault::unsupported, "the device has {}, which rules out bufferDeviceAddress",
         VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
  if (VkBool32* flag = find_flag(info_.pNext, wide_integers)) {
    *flag = VK_TRUE;
  } else {
    if (info_.pEnabledFeatures != nullptr) first_features_ = *info_.pEnabledFeatures;
    first_features_.shaderInt64 = VK_TRUE;
    info_.pEnabledFeatures = &first_features_;
  }
  for (const Feature& feature : features) {
    if (feature.tier > tier) break;
    if (find_flag(info_.pNext, feature) == nullptr)
      info_.pNext = &added_.emplace_back(AddedFeatures{feature.own.type, info_.pNext});
    *find_flag(info_.pNext, feature) = VK_TRUE;
    if (feature.extension != nullptr && !lists(extensions_, feature.extension))
      extensions_.push_back(feature.extension);
  }
  info_.enabledExtensionCount = extensions_.size();
  info_.ppEnabledExtensionNames = extensions_.data();
}

}  // namespace relume::vulkan::compute
