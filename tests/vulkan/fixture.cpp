#include "fixture.hpp"

#include <fmt/core.h>

#include <csignal>

#include "model/formats/safetensors.hpp"
#include "model/synthetic.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

std::string system_manifest(const std::string& folder, const std::string& name) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator("/usr/share/vulkan/" + folder, error)) {
    if (entry.path().filename().string().starts_with(name)) return entry.path();
  }
  return "";
}

// Between RGBA and BGRA, opaque.
std::string swapped(std::string pixels) {
  for (std::size_t at = 0; at + 3 < pixels.size(); at += 4) {
    std::swap(pixels[at], pixels[at + 2]);
    pixels[at + 3] = '\xFF';
  }
  return pixels;
}

}  // namespace

void Layer::SetUp() {
  const std::string lavapipe = system_manifest("icd.d", "lvp_icd");
  if (lavapipe.empty()) SKIP_OR_FAIL("vulkan", "lavapipe is not installed");
  if (system_manifest("explicit_layer.d", "VkLayer_khronos_validation").empty()) {
    SKIP_OR_FAIL("vulkan", "the validation layer is not installed");
  }
  make_home();
  environment =
      environment + Words{"VK_ICD_FILENAMES=" + lavapipe, "LP_NUM_THREADS=1", "VIEWER_VALIDATE=1",
                          "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"};
}

void Layer::make_home() {
  const std::string home = folder.path();
  environment = {"env",
                 "--unset=DISPLAY",
                 "--unset=GAMESCOPE_WAYLAND_DISPLAY",
                 "--unset=WAYLAND_DISPLAY",
                 "HOME=" + home,
                 "XDG_CONFIG_HOME=",
                 "XDG_STATE_HOME=",
                 "XDG_DATA_HOME=" + home,
                 "XDG_RUNTIME_DIR=" + home,
                 "XDG_DATA_DIRS=" + (build_folder() / "standin").string() + ":/usr/share"};

  succeed({program(), "model", "synth", "--seed", "1", "--topology", "tiny", "-o", "tiny.safetensors"});
  fs::create_directories(folder / ".config/relume/vulkan_viewer");
  save(folder / ".config/relume/relume.ini",
       fmt::format("Model=../../tiny.safetensors\nDevice=cpu\nMode=offline\nHistory=off\nHeadScale={}\n",
                   head_scale));
  const files::Picture picture = scene(size);
  put("scene.png", picture);
  save(folder / "scene", swapped({picture.pixels<char>().begin(), picture.pixels<char>().end()}));
}

// A killed X server would leave its socket behind.
void Layer::TearDown() {
  if (!server_) return;
  kill(server_->id(), SIGTERM);
  server_->wait();
}

void Layer::start_display() {
  server_.emplace(
      Words{"Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"});
  display = ":" + server_->read_line().value_or("");
  environment.push_back("DISPLAY=" + display);
}

void Layer::use_hip(const std::string& parts) {
  // Validation 1.3.239 now and then deadlocks over a timeline that another thread reads, and calls that its
  // own bug.
  if (parts.ends_with("semaphores")) std::erase(environment, "VIEWER_VALIDATE=1");
  environment =
      environment + Words{"VULKAN_STANDIN=identity " + parts, "HIP_STANDIN_ARCH=gfx1201", "RELUME_DEVICE=hip",
                          "RELUME_HIP_RUNTIME=" + (build_folder() / "standin/libamdhip64.so.7").string()};
}

void Layer::use_own_device() {
  std::string file;
  formats::write_safetensors({.model = synthetic_model({{1}, 1, {1}}, 1)}, [&](Bytes part) {
    file.append(reinterpret_cast<const char*>(part.data()), part.size());
  });
  save(folder / "tiny.safetensors", file);
  environment.emplace_back("RELUME_DEVICE=auto");
  device = "vulkan";
}

Outcome Layer::succeed(const Words& command) {
  Outcome outcome = run(environment + Words{"timeout", "--signal=KILL", "240"} + command);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.errors;
  EXPECT_THAT(outcome.out + outcome.errors, Not(HasSubstr("Validation ")));
  return outcome;
}

Outcome Layer::under_layer(const Words& options, const Words& program) {
  return succeed(Words{Layer::program(), "run"} + options + Words{"--"} + program);
}

// The output ends only when Wine's own processes have.
Words Layer::under_wine(const Words& program) {
  environment = environment + Words{"WINEPREFIX=" + (folder / "wine").string(), "WINEDEBUG=-all",
                                    "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe,winemenubuilder.exe="};
  return Words{"sh", "-c", "wine \"$@\"; status=$?; wineserver --kill; wineserver --wait; exit $status",
               "sh"} +
         program;
}

Words Layer::open_scene(Size window) {
  return {"open", std::to_string(window.width), std::to_string(window.height), "44", "0", "scene"};
}

Words Layer::change_settings(const std::string& lines) {
  return {"shell",
          "reloads() { grep -c 'settings: reloaded' .local/state/relume/*/relume.log; }; before=$(reloads); "
          "printf '" +
              lines +
              "' > new.ini; mv new.ini .config/relume/vulkan_viewer/relume.ini; "
              "while [ $(reloads) = $before ]; do sleep 0.05; done"};
}

Words Layer::await_engine() {
  return {"draw", "1", "shell",
          "until grep -q 'engine init ok' .local/state/relume/*/relume.log; do sleep 0.1; done; sleep 0.5"};
}

void Layer::convert(const std::string& frame, Size frame_size, const std::string& png) {
  files::Picture picture(frame_size, files::Samples::u8);
  const std::string pixels = swapped(content_of(folder / frame));
  ASSERT_EQ(pixels.size(), picture.pixels().size()) << frame;
  std::ranges::copy(pixels, picture.pixels<char>().begin());
  put(png, picture);
}

void Layer::expect_enhanced(const std::string& frame, const std::string& untouched) {
  const std::string expected = "expected-" + untouched;
  if (!fs::exists(folder / expected)) {
    succeed({program(), "enhance", untouched, "-o", expected, "--model", "tiny.safetensors", "--device",
             device, "--head-scale", head_scale});
  }
  convert(frame, get(untouched).size(), frame + ".png");
  const double with = psnr(frame + ".png", expected);
  const double without = psnr(untouched, expected);
  fmt::print("{}: {:.1f} dB; untouched: {:.1f} dB\n", frame, with, without);
  EXPECT_GE(with, 45) << log();
  EXPECT_LT(without, 30);
}

void Layer::expect_untouched(const std::string& frame) {
  convert(frame, size, frame + ".png");
  EXPECT_TRUE(same(frame + ".png", "scene.png")) << frame << '\n' << log();
}

std::string Layer::log(const std::string& program) {
  const fs::path file = folder / ".local/state/relume" / program / "relume.log";
  EXPECT_TRUE(fs::exists(file)) << "the layer wrote no log";
  return fs::exists(file) ? content_of(file) : "";
}

}  // namespace relume::test
