// How a frame gets to the pass, and how the game's queue learns that it is done:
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

#include "windows/d3d12/ring.hpp"
#include "windows/d3d12/submitter.hpp"

namespace relume::d3d12 {

// For a pass outside the game's commands.
class FrameRing final : public Ring {
 public:
  FrameRing(std::shared_ptr<const Interop> interop, hosts::Log& log);
  ~FrameRing() override;

  // A queue was given these lists. The frames recorded in them start only now: a list may never be submitted.
  // Any thread may call this one.
  static void submitted(ID3D12CommandQueue* queue, std::span<ID3D12CommandList* const> lists) noexcept;

  Texture enhance_in_list(CommandList* list, const std::shared_ptr<hosts::View>& view, Scene scene) override;
  void enhance_at_present(ID3D12CommandQueue* queue, OwnLists& lists,
                          const std::shared_ptr<hosts::View>& view, Scene scene) override;
  void collect() override;
  [[nodiscard]] bool is_idle() const override { return frames_.empty() && unsubmitted_.empty(); }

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
