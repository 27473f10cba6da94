// One view's frames in flight, and the memory that they pass through.
//
//   mode, memory     the pass starts on               the game's queue goes on after
//   inline, shared   a flag, or at Present a fence    a flag, or at Present a fence
//   inline, host     a flag that the CPU sees         a flag
//   offline          a flag that the CPU sees         a flag
//   async            the end of the command list      nothing: it applies the newest finished residual
#pragma once

#include <deque>
#include <set>
#include <span>

#include "windows/d3d12/interop.hpp"
#include "windows/d3d12/submitter.hpp"

namespace relume::d3d12 {

// One thread at a time, but submitted() may come from any.
class FrameRing {
 public:
  FrameRing(std::shared_ptr<const Interop> interop, hosts::Log& log);
  FrameRing(const FrameRing&) = delete;
  FrameRing& operator=(const FrameRing&) = delete;
  ~FrameRing();

  // A queue was given these lists. The frames recorded in them start only now: a list may never be submitted.
  static void submitted(ID3D12CommandQueue* queue, std::span<ID3D12CommandList* const> lists) noexcept;

  // Both throw, with nothing recorded, if the frame must go through untouched. The first returns the texture
  // that the upscaler should get for its colour, if there is one.
  Texture enhance_in_list(CommandList* list, const std::shared_ptr<hosts::View>& view, Scene scene);
  void enhance_at_present(ID3D12CommandQueue* queue, OwnLists& lists,
                          const std::shared_ptr<hosts::View>& view, Scene scene);

  // Reports the frames that have ended, and frees their slots.
  void collect();
  // Whether it can be destroyed.
  [[nodiscard]] bool is_idle() const { return frames_.empty() && unsubmitted_.empty(); }
  [[nodiscard]] const Interop& interop() const { return *interop_; }

 private:
  struct SharedFence {
    ComPtr<ID3D12Fence> fence;
    SystemHandle handle;
    api::Semaphore semaphore;
  };
  using FramePointer = std::shared_ptr<FrameSlot>;

  FramePointer admit(const std::shared_ptr<hosts::View>& view, Scene& scene);
  void prepare(const std::shared_ptr<hosts::View>& view, const Scene& scene, const SlotLayout& largest);
  void record(CommandList* list, FrameSlot& frame, const Scene& scene);
  bool shares_fences();
  void record_with_fences(ID3D12CommandQueue* queue, OwnLists& lists, const FramePointer& frame,
                          const Scene& scene);
  void launch(ID3D12CommandQueue* queue, const FramePointer& frame);
  std::uint64_t signal_progress(ID3D12CommandQueue* queue);

  void note_outcome(const FrameSlot& frame);
  [[nodiscard]] bool is_running() const;
  void collect_until(const std::function<bool()>& condition);
  [[nodiscard]] std::optional<int> free_slot() const;

  const std::shared_ptr<const Interop> interop_;
  hosts::Log& log_;
  Recorder recorder_;
  ComPtr<ID3D12Fence> progress_;
  std::vector<SharedFence> fences_;  // at Present: one for each slot's result, and last the capture's
  bool tried_fences_ = false;

  std::shared_ptr<Storage> storage_;
  std::weak_ptr<hosts::View> prepared_view_;
  float prepared_resolution_ = 0;
  // A list that was not submitted in time may yet be, so what it points to is kept.
  std::set<std::shared_ptr<Storage>> unsubmitted_;
  std::uint32_t token_ = 0;
  std::uint64_t epoch_ = 0;
  Clock::time_point last_frame_at_;
  std::optional<Residual> newest_;  // async: of this epoch
  std::uint64_t time_outs_ = 0;
  bool logged_spin_ = false;

  // Under the lock that submitted() takes. It neither adds nor removes frames.
  std::deque<FramePointer> frames_;
  std::uint64_t progress_value_ = 0;
  const ID3D12CommandQueue* last_queue_ = nullptr;

  Submitter submitter_;
};

}  // namespace relume::d3d12
