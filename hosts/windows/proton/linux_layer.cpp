#include "windows/proton/linux_layer.hpp"

#include "common/layer_word.hpp"
#include "windows/inject/modules.hpp"

namespace relume::proton {
namespace {

namespace word = hosts::layer_word;

class Line {
 public:
  Line() {
    const PFN_vkGetInstanceProcAddr find = wines_vulkan();
    const auto create =
        find != nullptr ? reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance")) : nullptr;
    const VkApplicationInfo names{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                  .pEngineName = word::engine_name};
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &names};
    VkInstance instance = VK_NULL_HANDLE;
    if (create == nullptr || create(&info, nullptr, &instance) != VK_SUCCESS) return;
    const vulkan::InstanceCalls calls{instance, find};
    std::uint32_t one = 1;
    if (calls.EnumeratePhysicalDevices(instance, &one, &gpu_) >= 0 && one == 1)
      ask_ = calls.GetPhysicalDeviceImageFormatProperties;
    if (const std::uint64_t answer = say(word::asks);
        answer == word::is_here || answer == word::lends_features)
      return;
    ask_ = nullptr;
    calls.DestroyInstance(instance, nullptr);
  }

  std::uint64_t say(std::uint32_t message) const {
    VkImageFormatProperties answer{};
    if (ask_ != nullptr)
      ask_(gpu_, VK_FORMAT_R8_UNORM, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL, message, 0, &answer);
    return answer.maxResourceSize;
  }

 private:
  VkPhysicalDevice gpu_ = VK_NULL_HANDLE;
  PFN_vkGetPhysicalDeviceImageFormatProperties ask_ = nullptr;
};

const Line& line() {
  static const Line only;
  return only;
}

}  // namespace

PFN_vkGetInstanceProcAddr wines_vulkan() {
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      windows::find_system_function("winevulkan.dll", "vkGetInstanceProcAddr"));
}

bool layer_lends_features() { return line().say(word::asks) == word::lends_features; }

void keep_layer_off_this_frame() { line().say(word::has_the_frame); }

}  // namespace relume::proton
