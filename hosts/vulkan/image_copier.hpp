// Copies one frame at a time from a swap chain's image into a buffer that the pass can reach, and back.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "vulkan/merge_shader.hpp"
#include "vulkan/presented.hpp"
#include "vulkan/shared.hpp"

namespace relume::vulkan {

// From the best to the last resort.
enum class Route {
  semaphores,   // shared memory; the GPU orders the work and the CPU does not wait for it
  hand_over,    // shared memory; the CPU waits for the capture, and then for the pass
  host_copies,  // the same waits, and the frame goes through host memory
};

class ImageCopier {
 public:
  ImageCopier(const Gpu& gpu, const MergeShader& merge, const api::Device& importer, Route route,
              std::size_t capacity);
  ImageCopier(const ImageCopier&) = delete;
  ImageCopier& operator=(const ImageCopier&) = delete;

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool has_semaphores() const { return finished_.has_value(); }
  [[nodiscard]] relume_image colour(const Picture& picture) const { return buffer_.image(picture); }
  // A second buffer, made at the first call, for a job that may still run when the frame is shown.
  [[nodiscard]] relume_image result(const Picture& picture);

  // A third, which a capture fills if the image has depth.
  void add_depth(relume_frame& frame, const Presented& image);

  void capture(const Presented& image, std::span<const VkSemaphore> waits);

  // Copies the columns from `left` on back into the image, if there are any, and signals. With a `source`,
  // they first get the change from its colour to its result. Another copier's job must have ended. This
  // one's is waited for on the GPU, and counts only if it is complete when that wait ends.
  void restore(std::uint32_t left, const ImageCopier* source, VkSemaphore signal);

  // With semaphores: makes the frame wait for the latest capture and release its restore.
  void order(relume_frame& frame) const;
  // Releases that restore without the pass.
  void release_restore() const { finished_->force(released_value()); }

  [[nodiscard]] bool wait_for_capture(std::chrono::nanoseconds limit) const { return wait(capture_, limit); }
  [[nodiscard]] bool wait_for_restore(std::chrono::nanoseconds limit) const {
    return wait(capture_, limit) && wait(restore_, limit);
  }

 private:
  struct Submission {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Owned<VkFence> fence;
    bool submitted = false;
  };

  // The CPU may signal only a value below any that is pending, so the restore waits for one less than the
  // job's.
  [[nodiscard]] std::uint64_t finished_value() const { return 2 * captures_; }
  [[nodiscard]] std::uint64_t released_value() const { return finished_value() - 1; }

  void reset_commands(std::uint32_t family);
  [[nodiscard]] Recording begin(const Submission& submission) const;
  void record_merge(Recording recording, const ImageCopier& source) const;
  void hand_over(VkCommandBuffer commands, const FrameBuffer& buffer, Direction direction) const;
  void submit(Submission& submission, const VkSubmitInfo& work);
  [[nodiscard]] bool wait(const Submission& submission, std::chrono::nanoseconds limit) const;

  const Gpu& gpu_;
  const DeviceCalls& vk_;
  const MergeShader& merge_;
  const api::Device* importer_;  // null with host memory
  std::size_t capacity_;
  // Two, so that forcing the second never passes a signal of the first that is still to come.
  std::optional<Timeline> captured_;
  std::optional<Timeline> finished_;
  FrameBuffer
      buffer_;  // the pixels; then the mark that the job writes last, and the copy that the merge reads
  std::optional<FrameBuffer> result_;
  std::optional<FrameBuffer> depth_;
  std::optional<DepthReader> depth_reader_;
  Owned<VkDescriptorPool> descriptors_;
  Owned<VkCommandPool> pool_;
  Submission capture_;
  Submission restore_;

  std::uint64_t captures_ = 0;
  Presented image_;
  std::vector<VkPipelineStageFlags> wait_stages_;
};

}  // namespace relume::vulkan
