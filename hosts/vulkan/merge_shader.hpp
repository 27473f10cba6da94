// Takes a result that the pass wrote apart from its colour, so that no frame shows one that is half written.
#pragma once

#include "vulkan/shader.hpp"
#include "vulkan/swapchain.hpp"

namespace relume::vulkan {

class MergeShader {
 public:
  struct Buffers {
    VkBuffer frame;         // gets the change
    VkBuffer before;        // the pass's colour, which may be `frame`
    VkBuffer after;         // its result
    VkDeviceSize marks_at;  // in `frame`: two words. Nothing changes unless the second is `complete_mark`
  };

  explicit MergeShader(const Gpu& gpu);

  void record(Recording recording, const Buffers& buffers, const Picture& picture,
              std::uint32_t complete_mark) const;

 private:
  Shader shader_;
};

}  // namespace relume::vulkan
