// What the layer knows of each of the program's instances and devices.
#pragma once

#include <vulkan/vk_layer.h>

#include <map>
#include <shared_mutex>

#include "vulkan/presenter.hpp"

namespace relume::vulkan {

struct Instance {
  InstanceCalls calls;
  bool is_gamescope;  // it presents a game's frames again, and they have had the pass
  bool is_dxvk, is_zink;
  bool is_proxys;  // see common/layer_word.hpp
  // Asked for at the start: later the loader answers with the top of the chain, which leads back here.
  PFN_vkVoidFunction create_xcb_surface, create_xlib_surface, list_matrices;
  PFN_GetPhysicalDeviceProcAddr find_unknown;  // for calls that are newer than the loader
};

struct Device {
  DeviceCalls calls;
  PFN_vkSetDeviceLoaderData set_loader_data;
  std::unique_ptr<SharedQueue> shared_queue = std::make_unique<SharedQueue>();
  std::unique_ptr<DepthFinder> depth;    // null without the pass's features
  std::unique_ptr<Presenter> presenter;  // null if the device shows nothing

  PFN_vkVoidFunction submit = calls.find(calls.handle, "vkQueueSubmit");
  PFN_vkVoidFunction submit_2 = calls.find(calls.handle, "vkQueueSubmit2");
  PFN_vkVoidFunction submit_2_khr = calls.find(calls.handle, "vkQueueSubmit2KHR");
  PFN_vkVoidFunction bind_sparse = calls.find(calls.handle, "vkQueueBindSparse");
  PFN_vkVoidFunction present = calls.find(calls.handle, "vkQueuePresentKHR");
  PFN_vkVoidFunction wait_for_queue = calls.find(calls.handle, "vkQueueWaitIdle");
  PFN_vkVoidFunction wait_for_device = calls.find(calls.handle, "vkDeviceWaitIdle");
};

// A dispatchable handle starts with the loader's table, which it shares with its parent.
template <class Value>
class Registry {
 public:
  // Never destroyed: the program may call Vulkan while it exits.
  static Registry& all() {
    static auto* const registry = new Registry;
    return *registry;
  }

  void add(const void* handle, Value value) {
    const std::unique_lock lock(mutex_);
    values_.insert_or_assign(key(handle), std::move(value));
  }
  Value& at(const void* handle) {
    const std::shared_lock lock(mutex_);
    return values_.find(key(handle))->second;
  }
  Value take(const void* handle) {
    const std::unique_lock lock(mutex_);
    return std::move(values_.extract(key(handle)).mapped());
  }

 private:
  static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }

  std::shared_mutex mutex_;
  std::map<const void*, Value> values_;
};

using Instances = Registry<Instance>;
using Devices = Registry<Device>;

}  // namespace relume::vulkan
