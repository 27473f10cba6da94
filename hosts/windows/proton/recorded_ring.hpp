// Under vkd3d-proton the pass goes into the game's own command list, between the two shaders that take the
// frame's textures to a buffer and back. Nothing waits, and nothing goes through the host.
#pragma once

#include <deque>

#include "windows/d3d12/ring.hpp"
#include "windows/proton/vkd3d.hpp"

namespace relume::proton {

class RecordedRing final : public d3d12::Ring {
 public:
  RecordedRing(std::shared_ptr<const d3d12::Interop> interop, std::shared_ptr<const Vkd3d> vkd3d,
               hosts::Log& log);

  d3d12::Texture enhance_in_list(d3d12::CommandList* list, const std::shared_ptr<hosts::View>& view,
                                 d3d12::Scene scene) override;
  void enhance_at_present(ID3D12CommandQueue* queue, d3d12::OwnLists& lists,
                          const std::shared_ptr<hosts::View>& view, d3d12::Scene scene) override;
  void collect() override;
  [[nodiscard]] bool is_idle() const override {
    return running_.empty() && !latest_done_ && given_up_.empty();
  }

 private:
  struct Frame {
    std::shared_ptr<hosts::View> view;
    std::shared_ptr<d3d12::Storage> storage;
    std::uint64_t job = 0;
    d3d12::Clock::time_point since;
  };

  void prepare(const std::shared_ptr<hosts::View>& view, const d3d12::Scene& scene,
               const d3d12::SlotLayout& largest);
  bool has_room(const hosts::View& view, std::size_t most_running);

  const std::shared_ptr<const Vkd3d> vkd3d_;
  hosts::Log& log_;
  d3d12::Recorder recorder_;
  std::shared_ptr<d3d12::Storage> storage_;
  std::weak_ptr<hosts::View> prepared_view_;
  std::deque<Frame> running_;
  // A report comes before the list's last shader has run, but after those of the frames before it.
  std::optional<Frame> latest_done_;
  std::deque<Frame> given_up_;  // whose lists may yet be submitted
  d3d12::Clock::time_point last_frame_at_;
};

}  // namespace relume::proton
