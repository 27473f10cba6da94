#include "common/time_budget.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace relume::hosts {
namespace {

constexpr float unasked_limit_ms = 8;

// Multiply-accumulates of the built-in networks.
constexpr float clarity_for_a_pixel = 56'400;
constexpr float light_at_any_size = 7.2e9F;

// `report` is that of the default model.
std::string what_fits(const relume_report& report) {
  std::vector<std::string> offers;
  const float pixels = static_cast<float>(report.model_width) * static_cast<float>(report.model_height);
  const float light_ms =
      report.device_ms + report.network_ms * (light_at_any_size / (clarity_for_a_pixel * pixels) - 1);
  if (light_ms <= unasked_limit_ms)
    offers.push_back(fmt::format("Model=light should take {:.0f} ms", std::ceil(light_ms)));
  const float rows = static_cast<float>(report.model_height) * std::sqrt(unasked_limit_ms / report.device_ms);
  if (rows >= 600) offers.push_back(fmt::format("{:.0f}p would fit", std::floor(rows / 20) * 20));
  offers.emplace_back("Model=clarity runs it all the same");
  return fmt::format("{}", fmt::join(offers, "; "));
}

}  // namespace

void TimeBudget::start(const Settings& settings, bool is_recorded) {
  const std::scoped_lock lock(mutex_);
  is_players_choice_ = !settings.model.empty() || settings.device != "auto";
  const bool has_limit = settings.mode != RELUME_MODE_OFFLINE && (!is_players_choice_ || is_recorded);
  limit_ms_ = !has_limit           ? 0
              : is_players_choice_ ? static_cast<float>(settings.wait_limit_ms)
                                   : unasked_limit_ms;
  slow_jobs_ = 0;
  verdict_.clear();
}

// A few slow frames may be a loading screen's, or those of a GPU that is still waking up.
void TimeBudget::count(const relume_report& report) {
  const std::scoped_lock lock(mutex_);
  if (limit_ms_ == 0 || !verdict_.empty()) return;
  slow_jobs_ = report.device_ms > limit_ms_ ? slow_jobs_ + 1 : 0;
  slow_ms_ = report.device_ms + (slow_jobs_ > 1 ? slow_ms_ : 0);
  if (slow_jobs_ == 1 || report.device_ms < quickest_.device_ms) quickest_ = report;
  if (slow_jobs_ < 3 || slow_ms_ < 500) return;
  verdict_ = fmt::format("the pass takes over {} ms a frame on this GPU ({:.0f} ms), so it is off. {}",
                         limit_ms_, quickest_.device_ms,
                         is_players_choice_ ? "A higher WaitLimitMs allows it" : what_fits(quickest_));
}

std::string TimeBudget::verdict() const {
  const std::scoped_lock lock(mutex_);
  return verdict_;
}

}  // namespace relume::hosts
