#include "vulkan/depth/command_table.hpp"

#include <deque>

namespace relume::vulkan {

struct CommandTable::Entries {
  // Never destroyed: the program may call Vulkan while it exits.
  static Entries& get() {
    static auto* const entries = new Entries;
    return *entries;
  }

  void release(Entry* entry) {
    entry->handle = VK_NULL_HANDLE;
    entry->watched.reset();
    unused.push_back(entry);
  }

  std::shared_mutex mutex;
  std::deque<Entry> all;
  std::vector<Entry*> unused;
  std::unordered_map<VkCommandBuffer, Entry*> used;
};

WatchedCommands& CommandTable::look_up(VkCommandBuffer commands) {
  Entries& entries = Entries::get();
  const std::shared_lock lock(entries.mutex);
  Entry* entry = entries.used.at(commands);
  recent[place_of(commands)].store(entry, std::memory_order_release);
  return *entry->watched;  // NOLINT(bugprone-unchecked-optional-access)
}

void CommandTable::add(DepthFinder& finder, VkCommandPool pool, std::span<const VkCommandBuffer> all) {
  Entries& entries = Entries::get();
  const std::unique_lock lock(entries.mutex);
  for (VkCommandBuffer commands : all) {
    if (entries.unused.empty()) {
      entries.unused.reserve(entries.all.size() + 1);  // so that release() cannot fail
      entries.unused.push_back(&entries.all.emplace_back());
    }
    Entry* entry = entries.used[commands] = entries.unused.back();
    entries.unused.pop_back();
    entry->watched.emplace(finder, commands);
    entry->finder = &finder;
    entry->pool = pool;
    entry->handle = commands;
  }
}

void CommandTable::remove(std::span<const VkCommandBuffer> all) {
  Entries& entries = Entries::get();
  const std::unique_lock lock(entries.mutex);
  for (VkCommandBuffer commands : all) {
    if (const auto known = entries.used.extract(commands)) entries.release(known.mapped());
  }
}

void CommandTable::remove(const DepthFinder& finder, VkCommandPool pool) {
  Entries& entries = Entries::get();
  const std::unique_lock lock(entries.mutex);
  std::erase_if(entries.used, [&](const auto& known) {
    Entry* entry = known.second;
    const bool goes = entry->finder == &finder && (pool == VK_NULL_HANDLE || entry->pool == pool);
    if (goes) entries.release(entry);
    return goes;
  });
}

}  // namespace relume::vulkan
