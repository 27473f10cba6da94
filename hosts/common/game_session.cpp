#include "common/game_session.hpp"

#include <utility>

#include "common/dlssnr_on_amd_lines.hpp"

namespace relume::hosts {
namespace {

constexpr std::uint64_t presents_between_counters = 600;
constexpr int most_depth_lines = 50;  // with dynamic resolution, each frame has another
// Also the least time between two saves, however fast a slider moves.
constexpr std::chrono::milliseconds between_looks(250);

}  // namespace

GameSession::GameSession(Host host)
    : host_(std::move(host)),
      log_(host_.log_folder),
      store_(host_.settings_folder, log_, host_.shared_settings_folder, settings_in_environment()),
      settings_(std::make_shared<const Settings>(store_.get())) {
  log_.banner(host_.program, host_.library, store_.file());
  log_.capture_library_messages();
  if (!settings_->enabled) log_.line("the pass is off");
  files_thread_ = std::jthread([this](const std::stop_token& stop) { follow_files(stop); });
}

std::shared_ptr<const Settings> GameSession::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

void GameSession::change(const Settings& from, const Settings& to) {
  const std::vector<NamedValue> changes = differences(from, to);
  if (changes.empty()) return;
  const std::scoped_lock lock(mutex_);
  unsaved_.insert(unsaved_.end(), changes.begin(), changes.end());
  publish(store_.with_changes(*settings_, changes));
}

void GameSession::publish(Settings settings) {
  if (settings.enabled != settings_->enabled) {
    log_.line("the pass is {}", settings.enabled ? "on" : "off");
    times_switched_on_ += settings.enabled ? 1 : 0;
  }
  settings_ = std::make_shared<const Settings>(std::move(settings));
}

void GameSession::follow_files(const std::stop_token& stop) try {
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    last = wake_.wait_for(lock, stop, between_looks, [&] { return stop.stop_requested(); });
    const std::vector<NamedValue> changes = std::exchange(unsaved_, {});
    lock.unlock();
    store_.save(changes);
    if (!store_.reload()) continue;
    lock.lock();
    publish(store_.with_changes(store_.get(), unsaved_));
    log_.line("settings: reloaded");
  }
} catch (const std::bad_alloc&) {
  return;  // the game goes on with the settings that it has
}

void GameSession::press(const Key& key) {
  const std::shared_ptr<const Settings> before = settings();
  Settings after = *before;
  after.enabled ^= before->toggle_key.is(key);
  after.split_view ^= before->split_key.is(key);
  change(*before, after);
  const std::scoped_lock lock(mutex_);
  overlay_open_ ^= before->overlay_key.is(key);
}

bool GameSession::overlay_open() const {
  const std::scoped_lock lock(mutex_);
  return overlay_open_;
}

void GameSession::close_overlay() {
  const std::scoped_lock lock(mutex_);
  overlay_open_ = false;
}

std::uint64_t GameSession::count_dispatch() {
  const std::scoped_lock lock(mutex_);
  return ++dispatches_;
}

void GameSession::count_present(std::string_view route) {
  {
    const std::scoped_lock lock(mutex_);
    if (++presents_ % presents_between_counters != 0) return;
    const std::int64_t ready = done_ == 0 ? -1 : static_cast<std::int64_t>(done_);
    log_.line(lines::counters, presents_, dispatches_, sent_, ready, route);
  }
  if (const std::string reason = status().idle_reason; !reason.empty()) log_.once("idle: {}", reason);
}

void GameSession::skip_frame(const std::string& reason) {
  log_.once("{}", reason);
  show_idle(reason);
}

Status GameSession::status() const {
  const std::string reason = !settings()->enabled  ? "the pass is switched off"
                             : host_.why_no_frames ? host_.why_no_frames()
                                                   : "";
  const std::scoped_lock lock(mutex_);
  Status status = !reason.empty()        ? Status{reason}
                  : idle_reason_.empty() ? latest_job_
                                         : Status{without_user_name(idle_reason_)};
  status.route = route_;
  status.ignored = ignored_;
  status.depth = depth_;
  return status;
}

void GameSession::show_route(std::string_view route) {
  const std::scoped_lock lock(mutex_);
  if (route == route_) return;
  route_ = route;
  log_.once("route: {}", route_);
}

void GameSession::show_depth(const std::string& description) {
  const std::scoped_lock lock(mutex_);
  if (description == depth_) return;
  depth_ = description;
  if (!depth_.empty() && depth_lines_ < most_depth_lines) {
    ++depth_lines_;
    log_.once("depth: {}", depth_);
  }
}

void GameSession::show_ignored(std::vector<const Setting*> settings) {
  const std::scoped_lock lock(mutex_);
  ignored_ = std::move(settings);
}

void GameSession::show_idle(std::string reason) {
  const std::scoped_lock lock(mutex_);
  idle_reason_ = std::move(reason);
}

void GameSession::count_sent() {
  const std::scoped_lock lock(mutex_);
  ++sent_;
  idle_reason_.clear();
}

void GameSession::count_finished(Status outcome) {
  const std::scoped_lock lock(mutex_);
  done_ += outcome.idle_reason.empty() ? 1 : 0;
  latest_job_ = std::move(outcome);
}

std::uint64_t GameSession::times_switched_on() const {
  const std::scoped_lock lock(mutex_);
  return times_switched_on_;
}

}  // namespace relume::hosts
