// What both test games can be told to do, whatever they draw with.
#pragma once

#include <chrono>
#include <fstream>
#include <sstream>

#include "driver_standin.hpp"
#include "fakes.hpp"
#include "options.hpp"
#include "scene.hpp"

// After windows.h.
#include <tlhelp32.h>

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

// A dump is written after the game's queue has been let go, unless the CPU does that offline.
inline void let_proxy_finish() {
  if (count_in("relume.ini", "DumpFrames") > 0 && count_in("relume.ini", "Device=cpu\nMode=offline") == 0)
    Sleep(1000);
}

inline std::set<DWORD> own_threads() {
  std::set<DWORD> threads;
  const HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 entry{sizeof entry};
  for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry)) {
    if (entry.th32OwnerProcessID == GetCurrentProcessId()) threads.insert(entry.th32ThreadID);
  }
  CloseHandle(snapshot);
  return threads;
}

// It waits for any thread that the library starts: Wine 8 can deadlock in Xlib if one thread makes a DXGI
// factory while another destroys a swap chain.
inline void load_library(const std::string& file) {
  const std::set<DWORD> before = own_threads();
  if (LoadLibraryA(file.c_str()) == nullptr) fail(Fault::file, "{} does not load", file);
  for (const DWORD thread : own_threads()) {
    if (!before.contains(thread)) WaitForSingleObject(OpenThread(SYNCHRONIZE, FALSE, thread), 20'000);
  }
}

// Of the stand-in drivers' GPUs.
inline void name_games_gpu(const std::string& index, LUID luid) {
  SetEnvironmentVariableA("GPU_STANDIN_LUID", fmt::format("{} {}", index, bits_as<long long>(luid)).c_str());
}

inline void print_counters() {
  fmt::print("resources {} held {}", ProxyResources::made.load(), ProxyResources::held.load());
  std::fflush(stdout);
  for (const char* driver : {"amdhip64_7.dll", "vulkan-1.dll"}) {
    if (const auto print = find<void()>(GetModuleHandleA(driver), "standin_print_counters")) print();
  }
  if (driver::jobs > 0) fmt::print(" jobs {}", driver::jobs.load());  // of vkd3d_standin.hpp
  fmt::print("\n");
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
  } else if (name == "pause") {
    Sleep(200);
  } else if (name == "counters") {
    print_counters();
  } else if (name == "driver") {  // a line of driver_standin.hpp, such as FAULT=mute
    const std::size_t sign = value.find('=');
    SetEnvironmentVariableA(("GPU_STANDIN_" + value.substr(0, sign)).c_str(), value.substr(sign + 1).c_str());
  } else if (name == "hooked") {
    fmt::print("other tools saw {} and {}\n", std::exchange(OtherTool<1>::calls, 0),
               std::exchange(OtherTool<2>::calls, 0));
  } else if (name == "run") {
    fmt::print("exit status {}\n", std::system(value.c_str()));  // NOLINT(bugprone-command-processor)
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
