// Queues, time-outs and faults. Time is the scripted device's, and the network is held up by a gate.
#include <gmock/gmock.h>

#include <semaphore>
#include <thread>

#include "pass/rig.hpp"

namespace relume::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Size size{12, 8};

// Lets the network through one run at a time.
class Gate {
 public:
  explicit Gate(Rig& rig) {
    rig.script->before_network = [state = state_] {
      state->arrivals.release();
      state->passes.acquire();
    };
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void await_arrival() { state_->arrivals.acquire(); }
  void let_one_through() { state_->passes.release(); }
  void open() { state_->passes.release(1'000'000); }

 private:
  struct State {
    std::counting_semaphore<> arrivals{0}, passes{0};
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

void await(Rig& rig, std::uint64_t job) {
  while (rig.pass.poll(job).status == RELUME_PENDING) std::this_thread::sleep_for(50us);
}

class Timing : public testing::Test {
 protected:
  // The network brightens by 1/16 wherever the picture is brighter than a half.
  static Rig make_rig(relume_mode mode, std::uint32_t wait_limit_ms = 200) {
    Rig rig("cpu", mode, wait_limit_ms);
    rig.frame.flags = RELUME_FRAME_STILL;
    rig.script->head = [](int, int, const Lanes& lanes) {
      return Head{0, lanes[5] > 0 ? 0.25F : 0, 0, -100};
    };
    return rig;
  }

  // Not by relume_pass_wait, whose limit is in real time.
  static Colours show(Rig& rig, Colours colours, relume_status expected = RELUME_OK) {
    rig.frame.colour = rig.frame.result = colours;
    std::uint64_t job = 0;
    relume_status status = relume_pass_submit(rig.pass.get(), &rig.frame, &job);
    while (job != 0 && (status = relume_pass_poll(rig.pass.get(), job, &rig.report)) == RELUME_PENDING) {
      std::this_thread::sleep_for(50us);
    }
    EXPECT_EQ(status, expected) << relume_last_message();
    return colours;
  }

  static Colours square(int left, Size extent = size) {
    return {extent, [&](int x, int) { return grey(x == left ? 0.75F : 0.25F); }};
  }

  // The column that was brightened, or -1.
  static int changed_column(const Colours& before, const Colours& after) {
    for (int x = 0; x < before.size.width; ++x) {
      if (after(x, 0).rgb.g != before(x, 0).rgb.g) return x;
    }
    return -1;
  }

  const LogLines log;
  const Colours bright{size, grey(0.75F)};
};

TEST_F(Timing, InlineFollowsAMovingSquareExactly) {
  Rig rig = make_rig(RELUME_MODE_INLINE);
  rig.script->before_network = [&] { rig.script->advance(50ms); };
  for (int left = 0; left < 8; ++left) {
    EXPECT_EQ(changed_column(square(left), show(rig, square(left))), left);
    EXPECT_EQ(rig.report.residual_job, rig.report.job);
    EXPECT_EQ(rig.report.network_ms, 50);
    EXPECT_FALSE(rig.reported(RELUME_REPORT_ASYNC));
  }
}

TEST_F(Timing, AsyncLagsSaysSoAndDropsWhatIsFromBeforeAResetOrResize) {
  for (const bool resize : {false, true}) {
    Rig rig = make_rig(RELUME_MODE_ASYNC);
    Gate gate(rig);
    Size extent = size;
    const auto column_at = [&](int left) {
      return changed_column(square(left, extent), show(rig, square(left, extent)));
    };
    // Shows a still frame until the network has taken the next one.
    const auto finish_network = [&](int left) {
      const std::uint64_t before = rig.report.residual_job;
      gate.let_one_through();
      while (column_at(left), rig.report.residual_job == before) {
      }
      gate.await_arrival();
    };

    for (int left = 0; left < 3; ++left) EXPECT_EQ(column_at(left), -1);
    gate.await_arrival();
    finish_network(3);
    EXPECT_EQ(column_at(4), 0);
    EXPECT_TRUE(rig.reported(RELUME_REPORT_ASYNC));
    EXPECT_EQ(rig.report.residual_job, 1);
    finish_network(5);
    EXPECT_EQ(column_at(6), 3);

    // The network now holds column 5, from before the break.
    if (resize) ++extent.width;
    if (!resize) rig.frame.flags |= RELUME_FRAME_RESET;
    EXPECT_EQ(column_at(7), -1);
    EXPECT_EQ(rig.report.residual_job, 0);
    rig.frame.flags &= ~RELUME_FRAME_RESET;
    gate.open();
    int column = -1;
    while (column == -1) column = column_at(8);
    EXPECT_EQ(column, 8);
  }
}

// The network takes four frames' time.
TEST_F(Timing, TenThousandFramesKeepTheQueueLatencyAndMemoryFlat) {
  Rig rig = make_rig(RELUME_MODE_INLINE);
  Colours result(size);
  rig.frame.colour = bright;
  rig.frame.result = result;
  rig.pass.prepare(rig.frame);
  const int allocations = rig.script->allocations;
  Gate gate(rig);
  std::vector<int> submitted_at{0};
  std::uint64_t finished = 0;
  for (int tick = 1; tick <= 10'000; ++tick) {
    if (rig.pass.submit(rig.frame) != 0) submitted_at.push_back(tick);
    ASSERT_LE(rig.pass.statistics().in_flight, 3);
    if (tick % 4 != 0) continue;
    gate.let_one_through();
    await(rig, ++finished);
    ASSERT_LE(tick - submitted_at[finished], 12);
  }
  const relume_statistics statistics = rig.pass.statistics();
  EXPECT_EQ(statistics.completed, 2500);
  EXPECT_EQ(statistics.submitted + statistics.skipped, 10'000);
  EXPECT_EQ(rig.script->allocations, allocations);
  EXPECT_EQ(log.count("too many frames in flight"), 1);
  gate.open();
  rig.pass.reset();  // before `result` goes
}

TEST_F(Timing, AsyncNeverWaitsForTheNetworkOrAllocates) {
  Rig rig = make_rig(RELUME_MODE_ASYNC);
  rig.frame.colour = rig.frame.result = bright;
  rig.pass.prepare(rig.frame);
  const int allocations = rig.script->allocations;
  Gate gate(rig);
  bool enhanced_before = false;
  for (int tick = 1; tick <= 1000 || !enhanced_before; ++tick) {
    const bool enhanced = !(show(rig, bright) == bright);
    ASSERT_TRUE(enhanced || !enhanced_before) << "it must not flicker";
    enhanced_before = enhanced;
    if (tick % 4 == 0) gate.let_one_through();
  }
  EXPECT_EQ(rig.pass.statistics().skipped, 0);
  EXPECT_EQ(rig.script->allocations, allocations);
}

TEST_F(Timing, AnOfflinePassWaitsForRoomInsteadOfSkipping) {
  Rig rig = make_rig(RELUME_MODE_OFFLINE);
  rig.script->before_network = [&] { rig.script->advance(1h); };
  std::vector<Colours> frames(20, bright);
  std::vector<std::jthread> threads;
  threads.reserve(frames.size());
  for (Colours& colours : frames) {
    threads.emplace_back([&] {
      relume_frame frame = rig.frame;
      frame.colour = frame.result = colours;
      EXPECT_EQ(rig.pass.run(frame).status, RELUME_OK);
    });
  }
  threads.clear();
  EXPECT_EQ(std::ranges::count(frames, bright), 0);
  EXPECT_EQ(rig.pass.statistics().resets, 1);
}

TEST_F(Timing, HalfASecondWithoutAFrameResets) {
  Rig rig = make_rig(RELUME_MODE_INLINE);
  show(rig, bright);
  rig.script->advance(499ms);
  show(rig, bright);
  EXPECT_TRUE(rig.reported(RELUME_REPORT_HISTORY));
  rig.script->advance(500ms);
  show(rig, bright);
  EXPECT_TRUE(rig.reported(RELUME_REPORT_RESET));
}

TEST_F(Timing, ThreeLateJobsInARowSuspendThePassForTenSeconds) {
  Rig rig = make_rig(RELUME_MODE_INLINE);
  std::chrono::milliseconds job_time;
  rig.script->before_network = [&] { rig.script->advance(job_time); };
  for (const auto time : {600ms, 201ms, 200ms, 600ms, 600ms, 600ms}) {
    EXPECT_EQ(rig.pass.statistics().state, RELUME_PASS_RUNNING);
    job_time = time;
    EXPECT_EQ(show(rig, bright, time > 200ms ? RELUME_TIMED_OUT : RELUME_OK) == bright, time > 200ms);
    if (time <= 200ms) {
      EXPECT_TRUE(rig.reported(RELUME_REPORT_RESET));
    }
  }
  job_time = 0ms;
  rig.script->advance(9999ms);
  EXPECT_TRUE(show(rig, bright, RELUME_SKIPPED) == bright);
  EXPECT_EQ(rig.pass.statistics().state, RELUME_PASS_SUSPENDED);
  EXPECT_THAT(rig.pass.statistics().reason, HasSubstr("suspended"));
  rig.script->advance(1ms);
  EXPECT_FALSE(show(rig, bright) == bright);
  EXPECT_STREQ(rig.pass.statistics().reason, "");
  EXPECT_EQ(rig.pass.statistics().timed_out, 5);
  EXPECT_EQ(log.count("suspended"), 1);
}

TEST_F(Timing, AWaitEndsWhileTheDeviceHangsAndTheFrameIsNeverWritten) {
  Rig rig = make_rig(RELUME_MODE_INLINE, 50);
  Colours colours = bright;
  rig.frame.colour = rig.frame.result = colours;
  Gate gate(rig);
  const std::uint64_t first = rig.pass.submit(rig.frame);
  gate.await_arrival();
  EXPECT_EQ(rig.pass.wait(first).status, RELUME_TIMED_OUT);
  for (int index = 0; index < 2; ++index) EXPECT_EQ(rig.pass.run(rig.frame).status, RELUME_TIMED_OUT);
  EXPECT_EQ(rig.pass.statistics().state, RELUME_PASS_SUSPENDED);
  gate.open();
  await(rig, 3);
  EXPECT_EQ(rig.pass.poll(first).status, RELUME_TIMED_OUT);
  EXPECT_TRUE(colours == bright);
}

class Faults : public Timing {
 protected:
  void SetUp() override {
    rig.frame.wait = {.semaphore = semaphore.get(), .value = 1};
    rig.frame.signal = {.semaphore = semaphore.get(), .value = 2};
  }

  Rig rig = make_rig(RELUME_MODE_INLINE);
  const api::Semaphore semaphore{rig.device, RELUME_SEMAPHORE_TIMELINE_FD, 0};
};

TEST_F(Faults, ADriverThatCannotLaunchIsFoundBeforeTheFirstFrame) {
  for (const auto launches : {ScriptedDevice::Launches::fail, ScriptedDevice::Launches::do_nothing}) {
    rig.script->launches = launches;
    relume_pass* pass = nullptr;
    EXPECT_EQ(relume_pass_create(rig.device.get(), rig.model.get(), nullptr, &pass), RELUME_ERROR_DEVICE);
    EXPECT_EQ(pass, nullptr);
  }
}

TEST_F(Faults, AnOutputThatIsNeverWrittenShowsTheFrameAndStopsThePass) {
  const Colours residual(size, grey(9));
  show(rig, bright);
  rig.frame.residual = residual;
  rig.script->launches = ScriptedDevice::Launches::do_nothing;
  for (int index = 0; index < 3; ++index) EXPECT_TRUE(show(rig, bright, RELUME_ERROR_DEVICE) == bright);
  EXPECT_TRUE(residual == Colours(size, grey(9)));
  EXPECT_EQ(log.count("wrote nothing"), 1);
  EXPECT_EQ(rig.pass.statistics().state, RELUME_PASS_STOPPED);
  EXPECT_EQ(rig.pass.statistics().submitted, 2);
}

TEST_F(Faults, AFailedLaunchStillSignals) {
  rig.script->launches = ScriptedDevice::Launches::fail;
  EXPECT_TRUE(show(rig, bright, RELUME_ERROR_DEVICE) == bright);
  EXPECT_THAT(rig.script->semaphore_calls, ElementsAre("wait 1", "signal 2"));
  EXPECT_EQ(log.count("cannot launch"), 1);
}

TEST_F(Faults, WithoutMemoryTheResidualIsZeroAndThePassGoesOn) {
  Colours residual(size, grey(9));
  const api::Buffer buffer(rig.device, residual.values.data(), size.area() * sizeof(frame::Rgba));
  rig.frame.residual = relume_buffer_image(RELUME_FORMAT_RGBA32F, size.width, size.height, buffer.get(), 0);
  rig.script->network_fits = false;
  EXPECT_TRUE(show(rig, bright, RELUME_ERROR_MEMORY) == bright);
  EXPECT_TRUE(residual == Colours(size));
  rig.script->network_fits = true;
  EXPECT_FALSE(show(rig, bright) == bright);
  EXPECT_THAT(rig.script->semaphore_calls, ElementsAre("wait 1", "signal 2", "wait 1", "signal 2"));
}

TEST_F(Faults, AsyncReportsItsNetworksFailureAndRecovers) {
  Rig async = make_rig(RELUME_MODE_ASYNC);
  async.script->network_fits = false;
  Colours colours = bright;
  async.frame.colour = async.frame.result = colours;
  while (relume_pass_run(async.pass.get(), &async.frame, nullptr) != RELUME_ERROR_MEMORY) {
  }
  EXPECT_TRUE(colours == bright);
  async.script->network_fits = true;
  while (colours == bright) relume_pass_run(async.pass.get(), &async.frame, nullptr);
}

}  // namespace
}  // namespace relume::test
