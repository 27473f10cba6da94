// Leaves the pass off where it costs a frame more than the player has agreed to.
#pragma once

#include <mutex>

#include "common/settings.hpp"

namespace relume::hosts {

// Any thread may call.
class TimeBudget {
 public:
  // Each change of settings gets a new chance. A recorded frame cannot be given up as a late job can, so
  // `is_recorded` makes WaitLimitMs a budget too.
  void start(const Settings& settings, bool is_recorded);
  void count(const relume_report& report);

  // Why the pass is left off, and what would fit. Empty while it may run.
  [[nodiscard]] std::string verdict() const;

 private:
  mutable std::mutex mutex_;
  float limit_ms_ = 0;  // 0: none
  bool is_players_choice_ = false;
  int slow_jobs_ = 0;  // in a row
  float slow_ms_ = 0;
  relume_report quickest_{};  // of those
  std::string verdict_;
};

}  // namespace relume::hosts
