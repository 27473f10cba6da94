#include <fstream>

#include "d3d12/harness.hpp"

namespace relume::test {

void D3d12::expect_example_works(const std::string& name) const {
  const std::filesystem::path example = folder / "example";
  create_directories(example);
  copy(windows_file("tests/bin/" + name + ".exe"), example);
  for (const char* file : {"relume.exe", "relume_proxy.dll"}) copy(windows_file("bin") / file, folder);
  shell("wine relume.exe install example --model tiny.safetensors");
  std::ofstream(example / "relume.ini", std::ios::app)
      << "Device=cpu\nBackBuffer=on\nModelResolution=0.25\nSplitView=on\nSplitPosition=0.75\nEnabled="
         "off\nMode=offline\n";
  shell("OMP_NUM_THREADS=1 timeout -s KILL 240 wine example/" + name + ".exe >/dev/null 2>&1 &");

  // The screen is 1280 x 800, and xwd ends with its rows. Its header says whether they are BGR or BGRX.
  const std::filesystem::path shot = build_folder() / (name + ".xwd");
  std::string screen;
  const auto pixel = [&](int x, int y) {
    constexpr std::size_t bits_per_pixel_offset = 47, row_bytes = 5120;
    return screen.substr(screen.size() - row_bytes * (800 - y) + x * screen[bits_per_pixel_offset] / 8, 3);
  };
  const auto wait_until = [&](const auto& condition) {
    for (int attempt = 0; attempt < 120; ++attempt) {
      shell("sleep 0.5 && xwd -root -silent -out ../screen.xwd");
      screen = read_text(top / "screen.xwd");
      if (condition()) return true;
    }
    return false;
  };
  const auto is_background = [&](int x, int y) { return pixel(x, y) == "\x99\x8C\x73"; };
  const auto shows_pass = [&] { return is_background(520, 660) && !is_background(620, 660); };
  EXPECT_TRUE(wait_until([&] { return is_background(300, 560) && is_background(620, 660); }));
  shell("timeout 100 wine game.exe example=shrink example=19");  // Pause
  EXPECT_TRUE(wait_until([&] { return shows_pass() && is_background(300, 560); }));
  shell("wine game.exe example=35");  // End
  EXPECT_TRUE(wait_until([&] { return shows_pass() && !is_background(300, 560); }));
  std::ofstream(shot, std::ios::binary) << screen;
  shell("wine game.exe example=close");
  EXPECT_THAT(read_text(example / "relume.log"), HasSubstr("loaded into " + name));
}

}  // namespace relume::test
