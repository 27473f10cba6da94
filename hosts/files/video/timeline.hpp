#pragma once

#include <cmath>

#include "files/video/clip.hpp"

namespace relume::files {

// When a clip's frames are to be shown, counted from the file's start. It comes from the packets, undecoded.
struct Timeline {
  std::vector<Time> times;
  Time last_duration{};
  std::size_t before_first_key_frame = 0;  // frames that cannot be decoded, and have no time here
  std::string complaint;                   // about the container

  // Whether each time is a multiple of 1 / rate, as exactly as `tick` could hold it.
  [[nodiscard]] bool lies_on(Ratio rate, Ratio tick) const;
  [[nodiscard]] Time usual_step() const;  // zero if the rate varies
  [[nodiscard]] Time shortest_step() const;
};

// Reads the whole file. Fails if less arrives than its header declares.
Timeline scan_timeline(const Clip& clip);

inline double seconds(Time time) { return std::chrono::duration<double>(time).count(); }
inline Time time_of(double seconds) { return Time(std::llround(seconds * 1e6)); }

}  // namespace relume::files
