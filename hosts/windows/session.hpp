// All that the proxy knows about its process. It is made by the first FSR call or Direct3D 12 Present.
#pragma once

#include <map>

#include "common/settings_store.hpp"
#include "windows/d3d12/bridge.hpp"
#include "windows/overlay/overlay.hpp"
#include "windows/upscalers/fsr_calls.hpp"

namespace relume::d3d12 {

class Session {
 public:
  // What is left to do once FSR has recorded its own commands.
  using Step = std::function<void(bool upscaled)>;

  Session();

  void context_created(FsrInterface from, const void* key, const void* description);
  Step dispatch(FsrInterface from, const void* key, const void* description);
  void present(const Screen& screen);
  // Returns when no work of ours uses a back buffer.
  void leave_back_buffers();

  // The frame goes through untouched, and the player can see why.
  void go_idle(const std::string& reason);

 private:
  [[nodiscard]] const hosts::Settings& settings() const { return store_.get(); }
  void follow_settings();
  void adopt_settings();
  bool follows_context(const void* key, Size size);
  Bridge* bridge_for(ID3D12DeviceChild* child);
  Bridge::Restore enhance_in_list(CommandList* list, const Scene& scene);
  void enhance_back_buffer(const Screen& screen);
  bool is_main(const Screen& screen);
  void serve_player(const Screen& screen);
  Status status();

  std::filesystem::path folder_;
  hosts::Log log_;
  hosts::SettingsStore store_;
  hosts::Settings in_force_;

  std::unique_ptr<Bridge> bridge_;
  std::vector<std::unique_ptr<Bridge>> draining_;
  const ID3D12Device* tried_device_ = nullptr;  // set-up runs once for a device and its settings
  std::string setup_failure_;
  std::string idle_reason_;

  std::map<const void*, FsrContext> contexts_;
  struct {
    const void* key = nullptr;
    Size size;
    std::uint64_t dispatch = 0;
  } followed_;
  std::uint64_t dispatches_ = 0;
  Clock::time_point dispatched_at_;

  const IDXGISwapChain* main_chain_ = nullptr;
  Clock::time_point presented_at_;
  std::uint64_t presents_ = 0;
  std::optional<Overlay> overlay_;
  bool overlay_open_ = false;
};

// Runs the action under the session's lock. No exception gets out, to the game.
void in_session(const std::function<void(Session&)>& action) noexcept;

}  // namespace relume::d3d12
