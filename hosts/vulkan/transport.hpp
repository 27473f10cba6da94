// Takes one Vulkan device's frames to a pass outside its commands, and back.
// Its buffers outlast changes of model and mode.
#pragma once

#include <list>
#include <map>

#include "base/worker.hpp"
#include "common/view.hpp"
#include "vulkan/image_copier.hpp"

namespace relume::vulkan {

class Transport {
 public:
  Transport(const Gpu& gpu, const hosts::View& first_view);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport() { finish_copies(); }

  [[nodiscard]] bool serves(const hosts::View& view) const { return view.device() == device_; }

  // Throws why the frame goes through untouched. `waits` is right afterwards either way.
  void enhance(const std::shared_ptr<hosts::View>& view, const Presented& image, Waits& waits);

  // Lets go of the passes whose jobs have ended.
  void collect();
  // Returns when the GPU no longer touches any swap chain's image on our behalf.
  void finish_copies() const;
  void forget(VkSurfaceKHR surface) { windows_.erase(surface); }

 private:
  // The buffers of one frame in flight, and whatever keeps them from the next.
  struct FrameSlot {
    std::unique_ptr<ImageCopier> copier;
    std::shared_ptr<hosts::View> view;  // inline: until the job has ended
    std::uint64_t job = 0;
    std::uint64_t task = 0;
    bool has_result = false;            // async: set by the task
    std::shared_ptr<FrameSlot> source;  // async: whose result this frame reads
  };
  using SlotPointer = std::shared_ptr<FrameSlot>;

  struct Window {
    std::weak_ptr<hosts::View> view;
    Picture picture;
    struct Needs {
      float resolution = 0;
      int passes = 0;
      bool depth = false;
      bool operator==(const Needs&) const = default;
    } prepared;
    // Async only.
    std::chrono::steady_clock::time_point presented_at;
    std::uint64_t task = 0;
    SlotPointer coming;  // null if the running job's result is of no more use
    SlotPointer newest;
  };

  void enhance_inline(const std::shared_ptr<hosts::View>& view, Window& window, const Presented& image,
                      Waits& waits);
  void enhance_async(const std::shared_ptr<hosts::View>& view, Window& window, const Presented& image,
                     Waits& waits);
  bool run_with_semaphores(FrameSlot& slot, relume_frame& frame);
  static bool run_by_hand(FrameSlot& slot, const relume_frame& frame);

  SlotPointer free_slot(const hosts::View& view, std::size_t bytes);
  std::unique_ptr<ImageCopier> make_copier(std::size_t bytes);
  void log_route(relume_mode mode);

  const Gpu& gpu_;
  const std::shared_ptr<const hosts::PassDevice> device_;
  const MergeShader merge_;
  Route route_ = Route::semaphores;
  std::optional<std::pair<Route, relume_mode>> logged_;
  std::list<SlotPointer> slots_;  // the least recently used first
  std::map<VkSurfaceKHR, Window> windows_;
  Worker worker_;
};

}  // namespace relume::vulkan
