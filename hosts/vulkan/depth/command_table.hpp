// From the program's command buffers to what is known of them. Every draw asks, so a hit takes no lock.
#pragma once

#include <array>

#include "vulkan/depth/watched_commands.hpp"

namespace relume::vulkan {

class CommandTable {
 public:
  // Null on a miss.
  static WatchedCommands* recent_at(VkCommandBuffer commands) {
    Entry* entry = recent[place_of(commands)].load(std::memory_order_acquire);
    const bool hits = entry != nullptr && entry->handle.load(std::memory_order_relaxed) == commands;
    return hits ? &*entry->watched : nullptr;  // NOLINT(bugprone-unchecked-optional-access)
  }
  static WatchedCommands& at(VkCommandBuffer commands) {
    WatchedCommands* watched = recent_at(commands);
    return watched != nullptr ? *watched : look_up(commands);
  }

  static void add(DepthFinder& finder, VkCommandPool pool, std::span<const VkCommandBuffer> all);
  static void remove(std::span<const VkCommandBuffer> all);
  // Without a pool, all of that device's.
  static void remove(const DepthFinder& finder, VkCommandPool pool = VK_NULL_HANDLE);

 private:
  // Used again but never freed, so that a stale pointer in `recent` does no harm.
  struct Entry {
    std::atomic<VkCommandBuffer> handle = VK_NULL_HANDLE;
    std::optional<WatchedCommands> watched;
    const DepthFinder* finder = nullptr;
    VkCommandPool pool = VK_NULL_HANDLE;
  };
  struct Entries;

  static constexpr int place_bits = 12;
  static std::size_t place_of(VkCommandBuffer commands) {
    return reinterpret_cast<std::uintptr_t>(commands) * 0x9E3779B97F4A7C15 >> (64 - place_bits);
  }
  static WatchedCommands& look_up(VkCommandBuffer commands);

  static inline std::array<std::atomic<Entry*>, 1 << place_bits> recent{};
};

}  // namespace relume::vulkan
