// One sequence of frames with a pass and a history of its own: a window, or an upscaler's context.
#pragma once

#include <atomic>

#include "common/game_session.hpp"
#include "common/pass_device.hpp"
#include "common/time_budget.hpp"

namespace relume::hosts {

// For each frame: GameDevice::begin_frame(), complete(), and sent() unless the frame goes through untouched.
// Keep the pointer until the frame's job has ended, since a change of model replaces the view.
class View {
 public:
  static constexpr std::uint32_t recorded_frames = 4;  // in flight

  View(GameSession& session, std::shared_ptr<const PassDevice> device, const api::Model& model,
       const Settings& settings);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View();

  [[nodiscard]] api::Pass& pass() { return pass_; }
  [[nodiscard]] relume_mode mode() const { return mode_; }  // the player's; async may have an offline pass

  // Whether this frame goes to the recorder in place of the pass. Its report then comes through retire().
  [[nodiscard]] bool records() const { return recorder_ && frames_to_dump_ == 0; }
  [[nodiscard]] api::Recorder& recorder() { return recorder_; }
  void retire(std::uint64_t job);

  // The same object through changes of model and mode. With another, the host's imports are of no more use.
  [[nodiscard]] const std::shared_ptr<const PassDevice>& device() const { return device_; }

  // Those of the frame that was begun last. The pass already has their look.
  [[nodiscard]] const Settings& settings() const { return *settings_; }

  [[nodiscard]] bool asks_for_light() const { return asks_for_light_; }

  // Applies the Encoding and Exposure settings, and tells the pass of cuts and frames that it has missed.
  void complete(relume_frame& frame);
  void sent();

  // For the log, the counters and the status. Once for each job, from any one thread at a time.
  void finished(const api::Outcome& outcome);

 private:
  friend class GameDevice;

  void begin_frame(const std::shared_ptr<const Settings>& settings, const api::Model& model);
  void dump(const std::string& folder, std::uint32_t frames);
  void log_job(const relume_report& report);

  GameSession& session_;
  const std::shared_ptr<const PassDevice> device_;
  const relume_mode mode_;
  api::Pass pass_;
  api::Recorder recorder_;  // on the game's own device
  std::uint32_t frames_to_dump_ = 0;
  std::uint64_t recorded_jobs_ = 0;
  TimeBudget budget_;

  std::shared_ptr<const Settings> settings_;
  std::uint64_t times_switched_on_ = 0;
  std::uint32_t missed_ = 0;  // frame flags that the pass has yet to hear of
  bool was_sent_ = true;
  std::atomic<bool> asks_for_light_ = false;  // the player does, and so should hear if there is none

  std::uint64_t next_logged_job_ = 1;
  std::pair<std::uint32_t, std::uint32_t> size_;
  std::uint64_t sizes_ = 0;
  std::uint64_t timed_jobs_ = 0;
  double device_ms_ = 0;
  double network_ms_ = 0;
};

}  // namespace relume::hosts
