// One of the program's devices: its queues and swap chains, and the enhancer that serves them.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "vulkan/enhancer.hpp"

namespace relume::vulkan {

// Any thread may call. Nothing here throws: after a failure, the program's call goes on as it was made.
class Presenter {
 public:
  explicit Presenter(Gpu gpu) : gpu_(std::move(gpu)) {}

  void note_queue(VkQueue queue, std::uint32_t family) noexcept;
  VkResult create_swapchain(const VkSwapchainCreateInfoKHR& request, const VkAllocationCallbacks* allocator,
                            VkSwapchainKHR* handle) noexcept;
  void destroy_swapchain(VkSwapchainKHR handle, const VkAllocationCallbacks* allocator) noexcept;
  VkResult present(VkQueue queue, const VkPresentInfoKHR& request) noexcept;

 private:
  struct Served {
    Swapchain swapchain;
    bool failed = false;  // until the settings change
  };

  Enhancer* ready_enhancer();
  void enhance(VkQueue queue, const VkPresentInfoKHR& request, Waits& waits, VkSemaphore& own);

  const Gpu gpu_;
  std::mutex mutex_;
  std::map<VkQueue, std::uint32_t> families_;
  std::map<VkSwapchainKHR, Served> swapchains_;
  std::uint64_t presents_ = 0;

  std::shared_ptr<const hosts::Settings> settings_;
  bool settings_are_new_ = false;
  std::unique_ptr<Enhancer> enhancer_;
  std::future<std::unique_ptr<Enhancer>> starting_;
};

}  // namespace relume::vulkan
