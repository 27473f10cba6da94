#include "vulkan/compute_request.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <relume/relume.hpp>
#include <utility>

#include "base/vulkan.hpp"

namespace relume::vulkan {
namespace {

// A feature of a Vulkan version has two places, of which a chain may hold only one.
template <class Version, class Own>
void enable(VkDeviceCreateInfo& info, VkStructureType version, VkBool32 Version::* in_version, Own& spare,
            VkBool32 Own::* own) {
  if (const auto* all = find_in_chain<Version>(info.pNext, version)) {
    const_cast<Version*>(all)->*in_version = VK_TRUE;
    return;
  }
  if (find_in_chain<Own>(info.pNext, spare.sType) == nullptr)
    spare.pNext = const_cast<void*>(std::exchange(info.pNext, &spare));
  const_cast<Own*>(find_in_chain<Own>(info.pNext, spare.sType))->*own = VK_TRUE;
}

}  // namespace

// A chain has structs that are newer than our headers, and none says how large it is. So each is copied with
// whatever follows it, through the kernel, which stops at the end of readable memory.
const void* ComputeRequest::copy_chain(const void* first) {
  const std::unique_ptr<FILE, int (*)(FILE*)> memory(std::fopen("/proc/self/mem", "rbe"), std::fclose);
  const VkBaseInStructure* head = nullptr;
  const VkBaseInStructure** end = &head;
  for (const auto* link = static_cast<const VkBaseInStructure*>(first); link != nullptr; link = link->pNext) {
    AnyStruct& copy = chain_.emplace_back();
    if (!memory || pread(fileno(memory.get()), &copy, sizeof copy, reinterpret_cast<off_t>(link)) <= 0)
      fail(Fault::unsupported, "the program's features cannot be added to: /proc/self/mem cannot be read");
    *end = &copy.head;
    end = &copy.head.pNext;
  }
  return head;
}

ComputeRequest::ComputeRequest(const relume_vulkan_gpu& gpu, VkDeviceCreateInfo info) {
  info.pNext = copy_chain(info.pNext);
  enable(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
         &VkPhysicalDeviceVulkan13Features::dynamicRendering, rendering_,
         &VkPhysicalDeviceDynamicRenderingFeatures::dynamicRendering);
  enable(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
         &VkPhysicalDeviceVulkan12Features::separateDepthStencilLayouts, layouts_,
         &VkPhysicalDeviceSeparateDepthStencilLayoutsFeatures::separateDepthStencilLayouts);
  relume_vulkan_request* request = nullptr;
  api::check(relume_vulkan_request_create(&gpu, &info, &request));
  request_.reset(request);
}

}  // namespace relume::vulkan
