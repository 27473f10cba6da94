// What both test games can be told to do, whatever they draw with.
#pragma once

#include <chrono>
#include <fstream>
#include <sstream>

#include "gpu.hpp"
#include "options.hpp"
#include "scene.hpp"

namespace relume::test {

using Clock = std::chrono::steady_clock;

struct Picture {
  Size size;
  Pixels shown;
  Pixels untouched;
};

inline int pixel_bytes() { return frame::bytes_of(format_of(number("colour"))); }

inline int count_in(const char* file, const std::string& part) {
  const std::string text = (std::ostringstream() << std::ifstream(file).rdbuf()).str();
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// However slow the machine, nothing that a test waits for takes a minute.
template <class Attempt>
void repeat_until(const std::string& goal, Attempt attempt) {
  for (const auto deadline = Clock::now() + std::chrono::minutes(1); !attempt(); Sleep(20)) {
    if (Clock::now() > deadline) fail(Fault::device, "waited in vain for {}", goal);
  }
}

inline void save(const Picture& picture, Clock::duration time) {
  static int saved_frames = 0;
  const SavedFrame header{picture.size, number("colour"),
                          static_cast<int>(time / std::chrono::milliseconds(1))};
  std::ofstream file(fmt::format("frame{}.bin", saved_frames++), std::ios::binary);
  file.write(reinterpret_cast<const char*>(&header), sizeof header);
  for (const Pixels* pixels : {&picture.shown, &picture.untouched}) {
    file.write(reinterpret_cast<const char*>(pixels->data()), std::ssize(*pixels));
  }
}

// The proxy's threads may still be writing a real-time frame's dump, or catching up with a running game.
inline void let_proxy_finish() {
  const bool dumps_late = count_in("relume.ini", "DumpFrames") > 0 && count_in("relume.ini", "offline") == 0;
  if (dumps_late || GetModuleHandleA("relume.asi") != nullptr) Sleep(1000);
}

// False for any other action. `draw` says whether the frame was changed.
template <class Draw>
bool act_as_any_game(const std::string& name, const std::string& value, HWND window, Draw draw) {
  if (name == "frames") {
    for (int count = std::stoi(value); count > 0; --count) draw();
  } else if (name == "until") {  // so many frames in a row are changed
    repeat_until("changed frames", [&] {
      int run = 0;
      while (run < std::stoi(value) && draw()) ++run;
      return run == std::stoi(value);
    });
  } else if (name == "logged") {  // frames until the log says this
    repeat_until(value, [&] { return draw(), count_in("relume.log", value) > 0; });
  } else if (name == "set") {
    const int reloads = count_in("relume.log", "reloaded");
    std::ofstream("relume.ini", std::ios::app) << value << "\n";
    repeat_until(value, [&] { return count_in("relume.log", "reloaded") > reloads; });
  } else if (name == "saved") {
    repeat_until(value, [&] { return count_in("relume.ini", value) > 0; });
  } else if (name == "key") {
    SendMessageA(window, WM_KEYDOWN, std::stoi(value), 0);
  } else if (name == "mouse") {
    int x = 0, y = 0, held = 0;
    char comma = 0;
    std::istringstream(value) >> x >> comma >> y >> comma >> held;
    SendMessageA(window, WM_MOUSEMOVE, held != 0 ? MK_LBUTTON : 0, MAKELPARAM(x, y));
  } else {
    return false;
  }
  return true;
}

}  // namespace relume::test
