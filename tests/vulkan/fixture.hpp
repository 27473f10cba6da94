#pragma once

#include <optional>

#include "files/command_line.hpp"
#include "files/process.hpp"

namespace relume::test {

inline int count_of(const std::string& part, const std::string& text) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += part.size()) ++count;
  return count;
}

// Runs programs under the layer, on lavapipe and with validation, in a home and on an X server of their own.
class Layer : public CommandLine {
 protected:
  static constexpr Size size{96, 64};
  static constexpr const char* head_scale = "0.25";  // makes the synthetic model's change plain

  void SetUp() override;
  void TearDown() override;
  void make_home();  // with the settings, the model and the scene

  bool has(const std::string& program) { return run({"sh", "-c", "command -v \"$0\"", program}).status == 0; }
  void start_display();

  // The parts of tests/vulkan/standin_layer.cpp; also makes the HIP stand-in the program's GPU.
  void use_hip(const std::string& parts);

  // Leaves the choice of device to the layer, with the smallest model, since lavapipe compiles slowly.
  void use_own_device();

  // The command must succeed, with no word from validation.
  Outcome succeed(const Words& command);

  // `relume run`, on the test's model and offline unless the settings in `options` say otherwise.
  Outcome under_layer(const Words& options, const Words& program);
  Outcome view(const Words& options, const Words& steps) {
    return under_layer(options, Words{viewer()} + steps);
  }
  Words under_wine(const Words& program);
  static std::string viewer() { return build_folder() / "bin/vulkan_viewer"; }

  // The step that opens a window on "scene", which is also "scene.png".
  static Words open_scene(Size window = size);

  static Words draw_and_save(const std::string& frame, int frames = 1) {
    return {"draw", std::to_string(frames), "save", "0", frame};
  }

  // Writes the program's own settings, and waits until the layer has read them.
  static Words change_settings(const std::string& lines);

  // For a real-time pass, which loads while the program draws.
  static Words await_engine();

  // A frame that was saved as BGRA must be what `relume enhance` makes of `untouched`.
  void expect_enhanced(const std::string& frame, const std::string& untouched = "scene.png");
  void expect_untouched(const std::string& frame);
  void convert(const std::string& frame, Size frame_size, const std::string& png);

  // A missing log fails the test.
  std::string log(const std::string& program = "vulkan_viewer");

  Words environment;
  std::string display;
  std::string device = "cpu";  // on which `relume enhance` makes the expected frame

 private:
  std::optional<files::Process> server_;
};

class Offscreen : public Layer {
 protected:
  void SetUp() override {
    Layer::SetUp();
    environment.emplace_back("VULKAN_STANDIN=offscreen");
  }
};

}  // namespace relume::test

#define SKIP_WITHOUT(need, program) \
  if (!has(program)) SKIP_OR_FAIL(need, std::string(program) + " is not installed")

#define START_DISPLAY()           \
  SKIP_WITHOUT("vulkan", "Xvfb"); \
  start_display()

#define USE_HIP(parts)                                                         \
  if (!std::filesystem::exists(build_folder() / "standin/libamdhip64.so.7")) { \
    SKIP_OR_FAIL("radeon", "this build has no Radeon kernels");                \
  }                                                                            \
  use_hip(parts)
