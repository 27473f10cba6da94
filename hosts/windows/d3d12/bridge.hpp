// Carries frames between one Direct3D 12 device and one pass.
//
//   mode      the pass starts on                  the game's queue goes on after
//   inline    a flag, or at Present a fence       a flag, or at Present a fence
//   offline   a flag that the CPU sees            a flag
//   async     the end of the command list         nothing: it applies the newest finished residual
#pragma once

#include <functional>
#include <span>

#include "windows/d3d12/abilities.hpp"
#include "windows/d3d12/courier.hpp"

namespace relume::d3d12 {

// The session calls one function at a time; submitted() may come from any thread.
class Bridge {
 public:
  using Restore = std::function<void(const Texture& colour)>;

  // Slow. A failure is logged and thrown.
  Bridge(ID3D12Device* device, const hosts::Settings& settings, hosts::Log& log);
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge();

  // A queue was given these lists. The frames recorded in them start only now: a list may never be submitted.
  static void submitted(ID3D12CommandQueue* queue, std::span<ID3D12CommandList* const> lists) noexcept;

  // Both throw, with nothing recorded, if the frame must go through untouched.
  // The first returns the commands that give the colour its own bits back.
  Restore enhance_in_list(CommandList* list, Scene scene, const hosts::Settings& settings);
  void enhance_at_present(ID3D12CommandQueue* queue, Scene scene, const hosts::Settings& settings);

  // The next frame does not follow the last one.
  void forget() { follows_ = false; }
  void finish_own_lists() { lists_.finish(); }
  // Whether it can be destroyed.
  bool is_idle();

  [[nodiscard]] hosts::Engine& engine() { return engine_; }
  [[nodiscard]] const Abilities& abilities() const { return abilities_; }
  [[nodiscard]] const relume_report& latest_report() const { return latest_report_; }

 private:
  struct SharedFence {
    ComPtr<ID3D12Fence> fence;
    SystemHandle handle;
    api::Semaphore semaphore;
  };
  using TicketPointer = std::shared_ptr<Ticket>;

  void share_fences();
  TicketPointer admit(Scene& scene, const hosts::Settings& settings);
  void prepare(const SlotLayout& layout, const Scene& scene);
  void record(CommandList* list, Ticket& ticket, const Scene& scene);
  void record_with_fences(ID3D12CommandQueue* queue, const TicketPointer& ticket, const Scene& scene);
  void launch(ID3D12CommandQueue* queue, const TicketPointer& ticket);
  std::uint64_t signal_progress(ID3D12CommandQueue* queue);

  void collect();
  void note_outcome(const Ticket& ticket);
  void wait_while_in_flight(const std::function<bool()>& condition, Milliseconds limit);
  [[nodiscard]] std::optional<int> free_slot() const;

  hosts::Log& log_;
  ComPtr<ID3D12Device> device_;
  std::shared_ptr<Recorder> recorder_;
  Abilities abilities_;
  hosts::Engine engine_;
  Wait wait_;
  OwnLists lists_;
  SharedFence progress_;
  std::array<SharedFence, slot_count> done_;
  bool shares_fences_ = false;

  std::shared_ptr<Storage> storage_;
  SlotLayout layout_;
  float model_resolution_ = 0;
  std::uint32_t token_ = 0;
  std::uint64_t epoch_ = 0;
  bool follows_ = false;
  Clock::time_point last_frame_at_;
  std::optional<int> newest_;  // async: the slot with this epoch's newest finished residual
  relume_report latest_report_ = relume_report_init();
  std::uint64_t time_outs_ = 0;

  // Under the lock that submitted() takes. Only the session adds and removes tickets.
  std::deque<TicketPointer> tickets_;
  std::uint64_t progress_value_ = 0;
  const ID3D12CommandQueue* last_queue_ = nullptr;

  std::optional<Courier> courier_;
};

}  // namespace relume::d3d12
