#include "overlay/notices.hpp"

namespace relume::overlay {
namespace {

using namespace std::chrono_literals;

std::string describe(const hosts::Settings& settings, const hosts::Status& status) {
  const auto hint = [](const hosts::Key& key, const char* job) {
    return key.keysym == 0 ? "" : fmt::format(" ({}: {})", key.name, job);
  };
  if (!settings.enabled) return "relume is off" + hint(settings.toggle_key, "on");
  if (!status.idle_reason.empty()) return "relume: " + status.idle_reason;
  return "relume is on" + hint(settings.overlay_key, "menu");
}

}  // namespace

const std::string& Notices::at(Time now, const hosts::Settings& settings, const hosts::Status& status) {
  if (std::string state = describe(settings, status); state != state_)
    state_ = std::move(state), state_since_ = now;
  // A frame that is skipped now and then is no news, but a reason takes longer to read.
  const bool is_idle = settings.enabled && !status.idle_reason.empty();
  if (state_ != told_ && now - state_since_ >= (is_idle ? 500ms : 0ms))
    shown_ = told_ = state_, told_at_ = now;
  if (now - told_at_ > (told_.starts_with("relume:") ? 8s : 3s)) shown_.clear();
  return shown_;
}

}  // namespace relume::overlay
