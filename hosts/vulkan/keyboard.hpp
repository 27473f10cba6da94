// Two keys, watched over an X11 connection of our own, so that the program's events are left alone.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <thread>

#include "common/log.hpp"

namespace relume::vulkan {

class Keyboard {
 public:
  static constexpr std::size_t key_count = 2;

  // X11 keysyms; 0 is no key. Without an X server, no key is ever pressed.
  void listen(const std::array<std::uint32_t, key_count>& keysyms, hosts::Log& log);

  // Whether each key was pressed an odd number of times since the last call.
  std::array<bool, key_count> take_presses();

 private:
  void watch(const std::stop_token& stop);

  std::array<std::atomic<std::uint32_t>, key_count> keysyms_{};
  std::array<std::atomic<unsigned>, key_count> presses_{};
  std::jthread thread_;
};

}  // namespace relume::vulkan
