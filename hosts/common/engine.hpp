// From a player's settings to a running pass, with the log lines that go with it.
#pragma once

#include <relume/relume.hpp>

#include "common/log.hpp"
#include "common/settings.hpp"

namespace relume::hosts {

// Opens the device that the settings name. "auto" is the game's own GPU and never another, nor the CPU.
api::Device open_device(const Settings& settings, const relume_device_identity& game_gpu, Log& log);

// Whether that device is the game's GPU, so that the two can share memory.
bool is_same_gpu(const relume_device_info& device, const relume_device_identity& game_gpu);

// Whether a change of settings needs a new Engine, rather than configure().
bool needs_new_engine(const Settings& from, const Settings& to);

class Engine {
 public:
  // Slow: it loads the model. On failure it logs the cause and "setup failed; idle", and throws the cause.
  Engine(const Settings& settings, const relume_device_identity& game_gpu, Log& log);

  [[nodiscard]] const api::Device& device() const { return device_; }
  [[nodiscard]] api::Pass& pass() { return pass_; }

  // One more pass with the same weights, for another window.
  [[nodiscard]] api::Pass make_pass() const { return {device_, model_, options_}; }

  // Passes the look on, and starts a dump when DumpFrames has changed. The constructor has called it.
  void configure(const Settings& settings);

  // Logs the first three jobs and every hundredth. Any one job may be reported more than once.
  void log_job(const relume_report& report);

 private:
  Log& log_;
  api::Device device_;
  api::Model model_;
  relume_pass_options options_ = relume_pass_options_init();
  api::Pass pass_;
  int dump_frames_ = 0;
  std::uint64_t next_logged_job_ = 1;
};

// The Encoding and Exposure settings, over what the host has found out about the frame.
void apply_overrides(const Settings& settings, relume_frame& frame);

// The counters' line, which hosts write every 600 presents. `route` is "fsr" or "backbuffer".
void log_counters(Log& log, std::uint64_t presents, std::uint64_t dispatches,
                  const relume_statistics& statistics, std::string_view route);

}  // namespace relume::hosts
