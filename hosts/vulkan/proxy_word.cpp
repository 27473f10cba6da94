#include "vulkan/proxy_word.hpp"

#include <atomic>

#include "common/layer_word.hpp"

namespace relume::vulkan {
namespace {

namespace word = hosts::layer_word;

constexpr int presents_for_a_word = 60;  // well above what frame generation and a queue of frames add

std::atomic<bool> some_has_features = false, some_lacks_features = false;
std::atomic<int> presents_left = 0;

}  // namespace

void note_presenting_device(bool has_features) {
  (has_features ? some_has_features : some_lacks_features) = true;
}

std::uint64_t answer_proxy(std::uint32_t message) {
  if (message == word::has_the_frame) presents_left = presents_for_a_word;
  return some_has_features && !some_lacks_features ? word::lends_features : word::is_here;
}

bool proxy_has_the_frames() { return presents_left > 0; }

void count_present_beside_proxy() { --presents_left; }

}  // namespace relume::vulkan
