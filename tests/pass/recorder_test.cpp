// Recording frames ahead of running them, and dynamic resolution.
#include <atomic>
#include <cmath>
#include <thread>

#include "backends/host/host_queue.hpp"
#include "base/library.hpp"
#include "jobs/handles.hpp"
#include "jobs/job.hpp"
#include "pass/frame_recorder.hpp"
#include "pass/rig.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using namespace std::literals;

// A command list for the CPU: nothing runs until finish().
class HeldQueue final : public HostQueue {
 public:
  void copy(void* to, const void* from, std::size_t bytes) override {
    list_.emplace_back([=, this] { HostQueue::copy(to, from, bytes); });
  }
  void fill(void* to, std::uint8_t value, std::size_t bytes) override {
    list_.emplace_back([=, this] { HostQueue::fill(to, value, bytes); });
  }
  void timestamp(Timestamp& timestamp) override {
    list_.emplace_back([&] { HostQueue::timestamp(timestamp); });
  }
  void run_step(const HostEngine& engine, const Step& step, std::byte* arena) override {
    list_.emplace_back([&engine, step, arena] { engine.run(step, arena); });
  }
  void finish() override {
    for (const auto& command : std::exchange(list_, {})) command();
  }

 private:
  void run_stage(const StageCall& call) override {
    const auto* first = static_cast<const std::byte*>(call.stage);
    list_.emplace_back([this, copy = call, stage = std::vector(first, first + call.bytes)]() mutable {
      copy.stage = stage.data();
      HostQueue::run_stage(copy);
    });
  }

  std::vector<std::function<void()>> list_;
};

// Smooth, and the same scene at every size.
Colours scene(Size size, float pan = 0, float light = 1) {
  return {size, [&](int x, int y) {
            const float u = (x + 0.5F) / size.width + pan, v = (y + 0.5F) / size.height;
            return grey(light * (0.5F + 0.12F * std::sin(9 * u + 3 * v) + 0.12F * std::cos(11 * v - 4 * u)));
          }};
}

class Recording : public OnEachDevice {
 protected:
  // Linear and metered, with history, so that each frame needs what the device found in the one before.
  void expect_same_as_run(const std::array<Size, 3>& sizes, Size largest, std::uint32_t flags) const {
    const api::Device device(GetParam());
    const api::Model model = api::Model::synthesize("tiny", 1);
    jobs::Context& context = *device.get()->context;
    const Depth depth({9, 7}, [](int x, int y) { return 0.001F * (x + y); });
    const api::Buffer depth_buffer(device, depth.values.size() * sizeof(float));
    context.transfer(
        [&](Queue& queue) { queue.upload(depth_buffer.address(), depth.values.data(), 9 * 7 * 4); });

    Session session(device, model);
    session.frame.flags = flags;
    session.frame.encoding = RELUME_ENCODING_LINEAR;
    session.frame.depth = relume_buffer_image(RELUME_FORMAT_R32F, 9, 7, depth_buffer.get(), 0);
    session.frame.largest_width = largest.width;
    session.frame.largest_height = largest.height;
    session.settings.disocclusion = 1;
    std::vector<Colours> expected;
    std::vector<relume_report> reports;
    std::vector<api::Buffer> buffers;
    std::vector<pass::Frame> frames;
    for (int index = 0; index < 3; ++index) {
      const Colours colour = scene(sizes[index], 0.02F * index, 3.0F + index);
      expected.push_back(session.run(colour));
      reports.push_back(session.report);
      ASSERT_FALSE(expected.back() == colour);
      const std::size_t bytes = colour.values.size() * sizeof(frame::Rgba);
      buffers.emplace_back(device, bytes).write(0, colour.values.data(), bytes);
      relume_frame given = session.frame;
      given.colour = given.result = relume_buffer_image(RELUME_FORMAT_RGBA32F, colour.size.width,
                                                        colour.size.height, buffers.back().get(), 0);
      frames.push_back(jobs::make_job(context, given, session.settings).frame);
    }
    ASSERT_TRUE(session.reported(RELUME_REPORT_HISTORY));

    pass::FrameRecorder recorder(context.device(), model.get()->models,
                                 std::bind_front(&jobs::Context::weights_of, &context), 3);
    const bool is_gpu = context.device().info().is_gpu;
    const bool has_gate = is_gpu && GetParam() != "vulkan"sv;  // Vulkan holds commands back by itself
    const std::unique_ptr<Queue> queue =
        is_gpu ? context.device().make_queue() : std::make_unique<HeldQueue>();
    EXPECT_NE(failure_of([&] { recorder.record(*queue, frames[0]); }).find("not prepared"),
              std::string::npos);
    recorder.prepare(frames[0]);
    const Memory gate = context.device().allocate_staging(8);
    auto* words = reinterpret_cast<std::uint32_t*>(gate.get());
    words[0] = words[1] = 0;
    if (has_gate) queue->wait_flag(&words[0], 1, 20s, &words[1]);
    std::vector<pass::FrameRecorder::JobId> jobs;
    jobs.reserve(frames.size());
    for (const pass::Frame& frame : frames) jobs.push_back(recorder.record(*queue, frame));
    std::atomic_ref(words[0]).store(1);
    queue->finish();
    EXPECT_EQ(words[1], 0) << "recording waited for the device";

    for (int index = 0; index < 3; ++index) {
      Colours result(sizes[index]);
      buffers[index].read(0, result.values.data(), result.values.size() * sizeof(frame::Rgba));
      EXPECT_TRUE(result == expected[index]) << index;
      const relume_report report = recorder.retire(jobs[index]);
      EXPECT_EQ(report.flags, reports[index].flags) << index;
      EXPECT_EQ(report.exposure, reports[index].exposure) << index;
      EXPECT_EQ(report.frame_number, reports[index].frame_number) << index;
    }
    EXPECT_NE(reports[0].exposure, reports[2].exposure);
  }
};
INSTANTIATE_ON_EACH_DEVICE(Recording);

TEST_P(Recording, ARecorderFillsTheCallersStream) {
  if (GetParam() == "cpu"sv || GetParam() == "vulkan"sv) GTEST_SKIP() << "the device has no streams";
  const api::Device device(GetParam());
  const api::Model model = api::Model::synthesize("tiny", 1);
  void* stream = nullptr;  // CUDA's default one
  if (std::string reason; GetParam() == "hip"sv) {
    const auto create = reinterpret_cast<int (*)(void**, unsigned)>(
        Library::open("libamdhip64.so.7", reason).value().find("hipStreamCreateWithFlags"));
    ASSERT_EQ(create(&stream, 1), 0);
  }

  constexpr Size size{40, 24};
  constexpr std::size_t bytes = size.area() * sizeof(frame::Rgba);
  api::Buffer pixels(device, 2 * bytes);
  api::Recorder recorder(device, model, 2);
  Session session(device, model);
  session.frame.flags = RELUME_FRAME_STILL;
  relume_frame frame = session.frame;
  Colours expected(size), found(size);
  for (int index = 0; index < 2; ++index) {
    expected = session.run(scene(size, 0.02F * index));
    pixels.write(index * bytes, scene(size, 0.02F * index).values.data(), bytes);
    frame.colour = frame.result =
        relume_buffer_image(RELUME_FORMAT_RGBA32F, size.width, size.height, pixels.get(), index * bytes);
    if (index == 0) recorder.prepare(frame);
    recorder.record(frame, stream);
  }
  while (recorder.retire(2).status == RELUME_PENDING) std::this_thread::sleep_for(1ms);
  pixels.read(bytes, found.values.data(), bytes);
  EXPECT_TRUE(found == expected);
  EXPECT_EQ(recorder.retire(2).report.flags, RELUME_REPORT_HISTORY | RELUME_REPORT_ZERO_COPY);
}

TEST_P(Recording, ThreeFramesRecordedBeforeAnyRunsEqualThreeThatRunInTurn) {
  constexpr Size size{40, 24};
  expect_same_as_run({size, size, size}, {}, RELUME_FRAME_STILL);
}

TEST_P(Recording, SoDoThreeOfDifferentSizesWithEstimatedMotion) {
  expect_same_as_run({{{33, 20}, {48, 32}, {24, 16}}}, {48, 32}, RELUME_FRAME_ESTIMATE_MOTION);
}

class DynamicResolution : public OnEachDevice {
 protected:
  static constexpr Size largest{96, 64};

  // From 50 to 100 %, and never the same twice running.
  static Size size_of(int frame) {
    const int percent = 50 + (frame * 37 + 11) % 51;
    return {largest.width * percent / 100, largest.height * percent / 100};
  }
  static void ask_for_it(Session& session) {
    session.frame.largest_width = largest.width;
    session.frame.largest_height = largest.height;
  }
};
INSTANTIATE_ON_EACH_DEVICE(DynamicResolution);

TEST_P(DynamicResolution, AllocatesNothingAfterTheFirstFrameAndKeepsTheHistory) {
  for (const bool estimates : {false, true}) {
    Rig rig(GetParam());
    ask_for_it(rig);
    rig.settings.disocclusion = 1;
    rig.settings.model_resolution = estimates ? 0.75F : 1;
    rig.frame.flags = estimates ? RELUME_FRAME_ESTIMATE_MOTION : 0;
    rig.frame.depth_kind = RELUME_DEPTH_LINEAR;
    rig.script->head = [](int, int, const Lanes&) { return Head{0, 0, 0, -100}; };
    constexpr float pan = 0.03F;
    int allocations = 0;
    for (int index = 0; index < (estimates ? 4 : 12); ++index) {
      const Size size = size_of(index);
      const Motion motion(size, frame::Point{pan * size.width, 0});
      const Depth depth(size, 5.0F);
      if (!estimates) rig.frame.motion = motion;
      rig.frame.depth = depth;
      rig.run(scene(size, pan * index));
      if (index == 0) {
        allocations = rig.script->allocations;
        continue;
      }
      ASSERT_TRUE(rig.reported(RELUME_REPORT_HISTORY)) << index;
      // The history must show the same scene, in its place; a pixel off is 0.02 or more.
      const Size picture{static_cast<int>(rig.report.model_width), static_cast<int>(rig.report.model_height)};
      const Colours expected = scene(picture, pan * index);
      double miss = 0;
      int recalled = 0;
      for (int y = 3; y < picture.height - 3; ++y) {
        for (int x = 3; x < picture.width - 6; ++x) {
          miss += std::abs(rig.recalled(x, y) - expected(x, y).rgb.g);
          const Lanes lanes = rig.script->lanes(x, y);
          recalled += lanes[8] != lanes[5];
        }
      }
      EXPECT_LT(miss / picture.area(), 0.002) << index;
      EXPECT_GT(recalled, 0) << "without history, the network gets the frame itself";
    }
    EXPECT_EQ(rig.script->allocations, allocations);
  }
}

// Sizes that last are what CUDA's graph is updated for.
TEST_P(DynamicResolution, GivesAFrameTheResultOfItsOwnSize) {
  const api::Device device(GetParam());
  const api::Model model = api::Model::synthesize("tiny", 1);
  Session dynamic(device, model);
  ask_for_it(dynamic);
  dynamic.settings.history = 0;
  for (const Size size : {Size{50, 33}, largest, Size{17, 40}}) {
    const Colours colour(size, texture);
    const Colours expected = Session(device, model).run(colour);
    for (int index = 0; index < (GetParam() == std::string("cuda") ? 12 : 1); ++index) {
      EXPECT_TRUE(dynamic.run(colour) == expected) << size.width << ", frame " << index;
    }
  }
}

TEST_P(DynamicResolution, OtherChangesOfSizeStillReset) {
  Rig rig(GetParam());
  rig.frame.flags = RELUME_FRAME_STILL;
  const auto keeps_history = [&](Size size) {
    return rig.run(Colours(size)), rig.reported(RELUME_REPORT_HISTORY);
  };
  keeps_history({40, 24});
  EXPECT_FALSE(keeps_history({41, 24}));
  ask_for_it(rig);
  EXPECT_FALSE(keeps_history({41, 24}));
  EXPECT_TRUE(keeps_history({60, 30}));
  ++rig.frame.largest_height;
  EXPECT_FALSE(keeps_history({60, 30}));
  rig.run(Colours({97, 30}), RELUME_ERROR_ARGUMENT);
  rig.frame.largest_height = 0;
  rig.run(Colours({60, 30}), RELUME_ERROR_ARGUMENT);
}

TEST_P(DynamicResolution, AnAsyncPassKeepsItsResidualAndAllocatesNothing) {
  Rig rig(GetParam(), RELUME_MODE_ASYNC, 1000);
  ask_for_it(rig);
  rig.script->head = [](int, int, const Lanes&) { return Head{0, 1, 0, -100}; };
  const Colours first(size_of(0), grey(0.5F));
  while (rig.run(first) == first) {
  }
  const int allocations = rig.script->allocations;
  for (int index = 1; index < 12; ++index) {
    EXPECT_NEAR(rig.run(Colours(size_of(index), grey(0.5F)))(9, 9).rgb.g, 0.75F, 1e-3) << index;
  }
  EXPECT_EQ(rig.script->allocations, allocations);
}

TEST_P(Recording, AGapDropsTheHistoryAndKeepsTheExposure) {
  const auto exposure_after = [&](std::uint32_t flag) {
    Rig rig(GetParam());
    rig.frame.flags = RELUME_FRAME_STILL;
    rig.frame.encoding = RELUME_ENCODING_LINEAR;
    rig.run(scene({16, 16}));
    rig.frame.flags |= flag;
    rig.run(scene({16, 16}, 0, 1.5F));
    EXPECT_EQ(rig.reported(RELUME_REPORT_HISTORY), flag == 0);
    return rig.report.exposure;
  };
  EXPECT_EQ(exposure_after(RELUME_FRAME_GAP), exposure_after(0));
  EXPECT_NE(exposure_after(RELUME_FRAME_RESET), exposure_after(0));
}

}  // namespace
}  // namespace relume::test
