#include <gmock/gmock.h>

#include "common/game_device.hpp"
#include "support/environment.hpp"

namespace relume::hosts {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr int side = 16;
const int window = 0;
const int other_window = 0;

bool eventually(const std::function<bool()>& condition) {
  for (int round = 0; round < 6000; ++round) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

class Session : public testing::Test {
 protected:
  void start(const std::string& settings) {
    write(settings);
    host.log_folder = host.settings_folder = folder.path();
    session.emplace(host);
    device.emplace(*session, GameGpu{});
  }
  void write(const std::string& settings) { test::save(folder / "relume.ini", "Device=cpu\n" + settings); }
  void set(const std::string& name, const std::string& value) {
    Settings changed = *session->settings();
    ASSERT_EQ(assign(changed, name, value), "");
    session->change(*session->settings(), changed);
  }
  std::string log() { return test::content_of(folder / "relume.log"); }

  relume_frame frame_for(View& view, std::uint32_t flags = 0) {
    relume_frame frame = relume_frame_init();
    frame.colour = frame.result = relume_host_image(RELUME_FORMAT_RGBA8, side, side, pixels.data());
    frame.flags = RELUME_FRAME_STILL | flags;
    view.complete(frame);
    return frame;
  }
  // Whether the frame had a history.
  bool run_frame(const void* key = &window) {
    const auto view = device->begin_frame(key);
    if (!view) throw std::runtime_error(session->status().idle_reason);
    const api::Outcome outcome = view->pass().run(frame_for(*view));
    view->sent();
    view->finished(outcome);
    return (outcome.report.flags & RELUME_REPORT_HISTORY) != 0;
  }

  test::TemporaryFolder folder;
  std::vector<std::uint32_t> pixels = std::vector<std::uint32_t>(side * side, 0xFF808080);
  Host host;
  std::optional<GameSession> session;
  std::optional<GameDevice> device;
};

TEST_F(Session, TheGameGoesOnWhileTheModelLoads) {
  // Holds the loading thread, which a session that waited for it would never get past.
  std::promise<void> go_on;
  host.on_setup_failure = [&](const std::string&) { go_on.get_future().wait(); };
  start("Model=absent.dll");
  for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(device->begin_frame(&window), nullptr);
  EXPECT_EQ(session->status().idle_reason, "loading the model");
  go_on.set_value();
  EXPECT_TRUE(eventually([&] {
    return !device->begin_frame(&window) &&
           session->status().idle_reason.find("absent.dll") != std::string::npos;
  }));
  EXPECT_THAT(log(), HasSubstr("setup failed; idle"));

  write("");
  EXPECT_TRUE(eventually([&] { return device->begin_frame(&window) != nullptr; }));
}

TEST_F(Session, KeepsItsDeviceThroughChangesOfModelAndMode) {
  start("Mode=offline");
  const auto first = device->begin_frame(&window);
  set("Model", "absent.dll");
  EXPECT_EQ(device->begin_frame(&window), nullptr);
  set("Model", "");
  set("Mode", "async");
  std::shared_ptr<View> second;
  ASSERT_TRUE(eventually([&] { return (second = device->begin_frame(&window)) != nullptr; }));
  EXPECT_EQ(second->mode(), RELUME_MODE_ASYNC);
  EXPECT_EQ(second->device(), first->device());

  set("Mode", "offline");
  set("Device", "reference");
  EXPECT_NE(device->begin_frame(&window)->device(), first->device());
}

TEST_F(Session, SavesAKeysChangeAndForgetsTheHistoryWhenSwitchedOn) {
  start("Mode=offline\nSplitKey=F2\n");
  EXPECT_FALSE(run_frame());
  EXPECT_TRUE(run_frame());
  session->press({.keysym = find_key("Pause")->keysym});
  EXPECT_EQ(device->begin_frame(&window), nullptr);
  EXPECT_EQ(session->status().idle_reason, "the pass is switched off");
  EXPECT_TRUE(eventually([&] { return test::content_of(folder / "relume.ini").ends_with("Enabled=off\n"); }));

  session->press({.virtual_key = find_key("Pause")->virtual_key});
  session->press({.virtual_key = find_key("F2")->virtual_key});
  EXPECT_FALSE(run_frame());
  EXPECT_TRUE(run_frame());
  EXPECT_THAT(session->status().running, HasSubstr("at 16x16 on "));
  device.reset();
  session.reset();
  EXPECT_EQ(test::content_of(folder / "relume.ini"),
            "Device=cpu\nMode=offline\nSplitKey=F2\nEnabled=on\nSplitView=on\n");
  EXPECT_THAT(log(), Not(HasSubstr("reloaded")));
}

TEST_F(Session, AChangeInTheOverlayKeepsOneInTheFile) {
  start("");
  const auto before = session->settings();
  write("Tone=0.5\n");
  ASSERT_TRUE(eventually([&] { return session->settings()->look.tone == 0.5F; }));
  Settings changed = *before;
  changed.model = "mine.dll";
  session->change(*before, changed);
  EXPECT_EQ(session->settings()->look.tone, 0.5F);
  EXPECT_EQ(session->settings()->model, folder / "mine.dll");
}

TEST_F(Session, TheFrameAfterASkippedOneRunsAndInheritsItsCut) {
  start("Mode=offline");
  run_frame();
  frame_for(*device->begin_frame(&window), RELUME_FRAME_RESET);
  session->skip_frame("no buffer");
  EXPECT_EQ(session->status().idle_reason, "no buffer");
  EXPECT_FALSE(run_frame());
  EXPECT_EQ(session->status().idle_reason, "");
  EXPECT_TRUE(run_frame());
  device->begin_frame(&window);
  EXPECT_FALSE(run_frame());
}

TEST_F(Session, EachWindowHasItsOwnHistory) {
  start("Mode=offline");
  run_frame();
  EXPECT_FALSE(run_frame(&other_window));
  EXPECT_TRUE(run_frame());
  device->forget(&window);
  EXPECT_FALSE(run_frame());
  EXPECT_TRUE(run_frame(&other_window));
}

TEST_F(Session, LogsItsCountersAndWhyItIsIdle) {
  host.why_no_frames = [] { return "in a menu"; };
  start("Mode=offline");
  session->count_dispatch();
  run_frame();
  for (int present = 0; present < 600; ++present) session->count_present("fsr");
  EXPECT_THAT(log(), HasSubstr("frames 600 dispatches 1 submitted 1 ready 1 route fsr\nidle: in a menu\n"));
}

}  // namespace
}  // namespace relume::hosts
