// What every game host keeps for its process: the log, the settings, the keys, the counters and the status.
// A GameDevice adds the passes for one of the game's devices. Buffers, fences and waits are the host's.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "common/settings_store.hpp"

namespace relume::hosts {

struct Host {
  std::filesystem::path program;
  std::filesystem::path library;
  std::filesystem::path log_folder;
  std::filesystem::path settings_folder;
  std::filesystem::path shared_settings_folder;  // for all games; may be empty

  bool sees_upscalers = false;
  bool finds_depth = false;

  // Optional. Why the game sends no frames; empty if it does. status() and count_present() call it.
  std::function<std::string()> why_no_frames;
  // Optional. Hears why the pass could not be set up.
  std::function<void(const std::string& cause)> on_setup_failure;
};

struct Status {
  std::string idle_reason;              // empty while the pass runs
  std::string running;                  // where, and how fast
  std::vector<const Setting*> ignored;  // by the model
  std::string depth;                    // what the host has found, while it looks
  std::string route;                    // by which frames come, or are waited for
};

// Any thread may call. After the constructor, only the session's own thread touches the settings' files.
class GameSession {
 public:
  explicit GameSession(Host host);

  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] Log& log() { return log_; }

  // A new pointer means new values.
  [[nodiscard]] std::shared_ptr<const Settings> settings() const;

  // Takes effect at once, and is saved soon after. `from` is what the caller began with, so that only its own
  // changes count.
  void change(const Settings& from, const Settings& to);

  // Give the key's number in your window system; a key without a job does nothing.
  void press(const Key& key);
  [[nodiscard]] bool overlay_open() const;
  void close_overlay();

  // Returns how many there have been.
  std::uint64_t count_dispatch();
  // Every 600th logs the counters, and the reason if the pass is idle. `route` is "fsr" or "backbuffer".
  void count_present(std::string_view route);

  // This frame goes through untouched. The reason is logged once, and is the status until a frame is sent.
  void skip_frame(const std::string& reason);
  void show_depth(const std::string& description);
  void show_route(std::string_view route);
  [[nodiscard]] Status status() const;

 private:
  friend class GameDevice;
  friend class View;

  void show_idle(std::string reason);
  void show_ignored(std::vector<const Setting*> settings);
  void count_sent();
  void count_finished(Status outcome);
  [[nodiscard]] std::uint64_t times_switched_on() const;

  void publish(Settings settings);
  void follow_files(const std::stop_token& stop);

  const Host host_;
  Log log_;
  SettingsStore store_;

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  std::shared_ptr<const Settings> settings_;
  std::vector<NamedValue> unsaved_;
  std::uint64_t times_switched_on_ = 0;
  bool overlay_open_ = false;
  std::string idle_reason_ = "starting";
  Status latest_job_{"starting"};
  std::vector<const Setting*> ignored_;
  std::string route_, depth_;
  int depth_lines_ = 0;
  std::uint64_t presents_ = 0;
  std::uint64_t dispatches_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t done_ = 0;

  std::jthread files_thread_;
};

}  // namespace relume::hosts
