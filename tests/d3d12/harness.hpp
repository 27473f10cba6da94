// Installs the proxy into a game folder, plays the programs of programs/ there under Wine, and reads what
// they leave.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "d3d12/programs/scene.hpp"
#include "model/model.hpp"
#include "support/environment.hpp"

namespace relume::test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

struct Pixels {
  Size size;
  std::vector<frame::Rgb> values;
};

// Over the size of `expected`, from the top left, with 1 as white.
double psnr(const Pixels& found, const Pixels& expected);

struct Frame {
  Pixels shown;
  Pixels original;
  bool is_untouched;  // bit for bit
  bool keeps_alpha;
  int milliseconds;
};

// Through host memory, with every frame waiting for its residual, so that the results do not depend on
// timing.
inline const std::string on_cpu = "Device=cpu Mode=offline ";
inline const std::string dumping = "DumpFrames=1000 ";

int count_of(const std::string& text, const std::string& part);
// The figure after the `index`th use of a word.
long long figure(const std::string& text, const std::string& word, int index);
// Vulkan compiles its shaders in each run, so there the model has few kinds of block.
Model smallest_model();
std::string read_text(const std::filesystem::path& path);

class D3d12 : public testing::Test {
 protected:
  D3d12();

  // A shell command in the game's folder. It must end with that status.
  std::string shell(const std::string& command, int status = 0) const;

  // With a fresh log. `settings` are relume.ini's lines, with spaces between them.
  void configure(const std::string& settings) const;
  std::string play(const std::string& script, const std::string& environment = "") const;
  // Puts the stand-in HIP runtime into the folder. False if the build has no kernels for it to accept.
  [[nodiscard]] bool add_radeon() const;
  // The same for the stand-in Vulkan driver, which shares memory and fences.
  void add_vulkan() const { copy(windows_file("tests/bin/vulkan-1.dll"), folder); }
  void use_game(const std::string& name);
  // In place of tiny.safetensors.
  void save_model(const Model& weights) const;

  [[nodiscard]] Frame frame(int number) const;
  // A letter for each frame from `first` on: '#' if it was changed, else '.'.
  [[nodiscard]] std::string changes(int first = 0) const;
  [[nodiscard]] std::string log() const { return read_text(folder / "relume.log"); }

  // Of a job's dump: "in", "out", "mv" or "depth".
  [[nodiscard]] std::vector<float> dumped(const char* part, int job) const;
  [[nodiscard]] Pixels dumped_pixels(const char* part, int job) const;
  [[nodiscard]] double dumped_number(const char* key, int job) const;
  [[nodiscard]] std::vector<int> dumped_jobs() const;
  // What `relume enhance` makes of the dumps, in the order of their jobs.
  [[nodiscard]] std::vector<Pixels> replay() const;

  // Frame N is job N + 1.
  void expect_replay_matches(int count) const;
  void expect_same_frames(int first, int second) const;

  [[nodiscard]] std::string doctor() const { return shell(program() + " doctor .", 1); }
  static std::string program();

  // One of Dear ImGui's examples. Its screenshot goes into the build folder.
  void expect_example_works(const std::string& name) const;

  // Takes the proxy out of the game's imports, and makes it relume.asi, for the game's action `load`.
  void make_plug_in() const { std::filesystem::rename(folder / "version.dll", folder / "relume.asi"); }

  static std::filesystem::path windows_file(const std::string& name) {
    return build_folder() / "windows" / name;
  }

  std::string game = "game.exe", model = "tiny.safetensors";
  TemporaryFolder top;
  std::filesystem::path folder = top / "我的 游戏";
};

}  // namespace relume::test

#define SKIP_WITHOUT_RADEON() \
  if (!add_radeon()) SKIP_OR_FAIL("wine", "this build has no kernels for gfx1201")
