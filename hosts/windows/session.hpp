// Decides which of the game's frames get the pass. It is made by the first FSR call or Present.
#pragma once

#include <map>
#include <variant>

#include "windows/d3d11/overlay_painter.hpp"
#include "windows/d3d11/transport.hpp"
#include "windows/d3d12/overlay_painter.hpp"
#include "windows/d3d12/transport.hpp"

namespace relume::windows {

class Session : public hosts::GameSession {
 public:
  struct Decision {
    std::optional<UpscaleCall::Texture> colour;  // for the upscaler, in place of the game's
    bool wants_output = false;                   // call after_upscale()
  };

  Session();

  Decision before_upscale(const UpscaleCall& call);
  void after_upscale(const UpscaleCall& call);
  // A call that relume cannot take. It does not count as one, so BackBuffer still works.
  void pass_on(const std::string& reason);
  void end_context(const void* context);

  void present(const d3d11::Screen& screen);
  void present(const d3d12::Screen& screen);
  // Returns when no work of ours uses a back buffer.
  void leave_back_buffers();
  void release_removed_devices();

 private:
  using Clock = std::chrono::steady_clock;
  struct Context {
    Size output_size;
    std::uint64_t dispatch = 0;  // its latest
  };

  void begin_frame();
  bool gets_the_pass(const UpscaleCall& call);
  d3d12::Transport& transport_for(const d3d12::ComPtr<ID3D12Device>& device);
  d3d11::Transport& transport_for(const d3d12::ComPtr<ID3D11Device>& device);
  std::optional<UpscaleCall::Texture> enhance(const UpscaleCall& call, d3d12::Place place);
  void forget(const void* key);
  void claim_frame();
  bool is_main(IDXGISwapChain* chain);
  template <class Painter, class Screen, class Device>
  void present(const Screen& screen, const Device& device, const char* api);
  template <class Painter, class Screen>
  void serve_player(const Screen& screen);
  [[nodiscard]] bool uses_fsr() const { return settings()->use_fsr && dispatches_ > 0; }
  [[nodiscard]] std::string why_no_frames() const;

  std::vector<std::unique_ptr<d3d12::Transport>>
      transports_;  // the last is in use, and the others are ending
  std::unique_ptr<d3d11::Transport> older_transport_;
  std::variant<std::monostate, d3d11::OverlayPainter, d3d12::OverlayPainter> painter_;
  std::atomic<bool> has_failed_ = false;

  std::map<const void*, Context> contexts_;
  std::uint64_t dispatches_ = 0;
  Clock::time_point dispatched_at_;
  std::string why_passed_on_;

  const IDXGISwapChain* main_chain_ = nullptr;
  Clock::time_point presented_at_;

  std::optional<std::uint64_t> modules_seen_;
  std::string other_pass_;  // the file of DLSS-NR-on-AMD, while it is loaded
};

// Runs the action under the session's lock. No exception gets out, to the game. An action that arrives
// through another one's calls to a driver is left out.
void in_session(const std::function<void(Session&)>& action) noexcept;

// The same, but it starts no session. It also gives up after a second: its caller may be a driver's thread
// that the session is waiting for.
void in_running_session(const std::function<void(Session&)>& action) noexcept;

}  // namespace relume::windows
