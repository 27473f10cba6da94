#pragma once

#include "common/view.hpp"
#include "windows/d3d12/interop.hpp"

namespace relume::d3d12 {

// One view's frames in flight, and the memory that they pass through. One thread at a time.
class Ring {
 public:
  explicit Ring(std::shared_ptr<const Interop> interop) : interop_(std::move(interop)) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  virtual ~Ring() = default;

  // Both throw if the frame must go through untouched. The first returns the texture that the upscaler should
  // get for its colour, if there is one.
  virtual Texture enhance_in_list(CommandList* list, const std::shared_ptr<hosts::View>& view,
                                  Scene scene) = 0;
  virtual void enhance_at_present(ID3D12CommandQueue* queue, OwnLists& lists,
                                  const std::shared_ptr<hosts::View>& view, Scene scene) = 0;

  // Reports the frames that have ended, and frees their memory.
  virtual void collect() = 0;
  // Whether it can be destroyed.
  [[nodiscard]] virtual bool is_idle() const = 0;
  [[nodiscard]] const Interop& interop() const { return *interop_; }

 protected:
  static constexpr Milliseconds longest_pause{500};  // between frames that share a past
  static constexpr Milliseconds longest_unsubmitted{2000};
  static constexpr Milliseconds offline_wait{20'000};

  const std::shared_ptr<const Interop> interop_;
};

}  // namespace relume::d3d12
