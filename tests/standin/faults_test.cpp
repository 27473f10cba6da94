// What goes wrong with Radeons in the field, as a game's host meets it through the C API.
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "pass/rig.hpp"
#include "standin/session.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

constexpr Size size{16, 16};

class RadeonFaults : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_STANDIN_PLAYS("gfx1201"); }

  static relume_device_identity with_luid(std::uint8_t luid) { return {.luid = {luid}}; }

  static std::string refusal_of(const relume_device_identity& identity) {
    relume_device* device = nullptr;
    EXPECT_LT(relume_device_open_matching(&identity, &device), 0);
    EXPECT_EQ(device, nullptr);
    return relume_last_message();
  }

  static api::Buffer import(const api::Device& device, const SharedFile& file, std::size_t bytes) {
    relume_external_memory memory = relume_external_memory_init();
    memory.handle = file.descriptor();
    memory.allocation_bytes = memory.bytes = bytes;
    memory.host_fallback = file.as<void>();
    return {device, memory};
  }

  // Enhances the picture where it lies in the other API's memory.
  static Colours run_in_place(Session& session, const SharedFile& file, const api::Buffer& buffer,
                              Colours colour) {
    std::ranges::copy(colour.values, file.as<frame::Rgba>());
    session.frame.colour = session.frame.result =
        relume_buffer_image(RELUME_FORMAT_RGBA32F, colour.size.width, colour.size.height, buffer.get(), 0);
    session.report = session.pass.run(session.frame).report;
    std::copy_n(file.as<frame::Rgba>(), colour.values.size(), colour.values.begin());
    return colour;
  }

  const api::Model model = api::Model::synthesize("tiny", 1);
  const Colours colour{size, texture};
};

TEST_F(RadeonFaults, AnArchitectureThatWeLackIsNamedBeforeAnyLaunch) {
  const StandIn standin("gfx1030,gfx1201");
  const std::int64_t launches = standin.counters().launches;
  EXPECT_THAT(refusal_of(with_luid(1)), HasSubstr("no kernels for gfx1030"));
  EXPECT_EQ(standin.counters().launches, launches);
}

TEST_F(RadeonFaults, FailingLaunchesAreFoundBeforeTheFirstFrame) {
  const StandIn standin("gfx1201");
  standin.play_fault("launch");
  EXPECT_THAT(refusal_of(with_luid(1)), HasSubstr("launch failure"));
}

TEST_F(RadeonFaults, ALostDeviceStopsThePassOnceAndTouchesNoFrame) {
  const StandIn standin("gfx1201");
  Session session(api::Device("hip"), model);
  EXPECT_FALSE(session.run(colour) == colour);
  const LogLines log;
  standin.play_fault("lost");
  Colours shown = colour;
  session.frame.colour = session.frame.result = shown;
  for (int frame = 0; frame < 3; ++frame) {
    EXPECT_EQ(relume_pass_run(session.pass.get(), &session.frame, nullptr), RELUME_ERROR_DEVICE);
  }
  EXPECT_TRUE(shown == colour);
  EXPECT_EQ(log.count("HIP error 700"), 1);
  EXPECT_EQ(session.pass.statistics().state, RELUME_PASS_STOPPED);
  EXPECT_EQ(session.pass.statistics().completed, 1);
}

TEST_F(RadeonFaults, TheGamesLuidChoosesTheDeviceOnEveryThread) {
  const StandIn standin("gfx1201,gfx1201");
  const Colours expected = Session(api::Device("hip:0"), model).run(colour);
  const LogLines log;
  const api::Device device(with_luid(2));
  EXPECT_STREQ(device.info().id, "hip:1");
  EXPECT_EQ(log.count("hip:1"), 1);
  Session session(device, model);
  std::thread([&] { EXPECT_TRUE(session.run(colour) == expected); }).join();
  EXPECT_THAT(refusal_of(with_luid(3)), HasSubstr("no GPU has the LUID"));
}

TEST_F(RadeonFaults, TwoTexturesInTurnKeepTheHistoryAndAllocateNothing) {
  const StandIn standin("gfx1201");
  const api::Device device("hip");
  const SharedFile files[] = {SharedFile(4096), SharedFile(4096)};
  const api::Buffer buffers[] = {import(device, files[0], 4096), import(device, files[1], 4096)};
  Session session(device, model);
  session.frame.flags = RELUME_FRAME_STILL;
  run_in_place(session, files[0], buffers[0], colour);
  const standin::Counters first = standin.counters();
  for (int frame = 1; frame < (full_run() ? 1000 : 50); ++frame) {
    run_in_place(session, files[frame % 2], buffers[frame % 2], colour);
    ASSERT_TRUE(session.reported(RELUME_REPORT_HISTORY) && session.reported(RELUME_REPORT_ZERO_COPY));
  }
  EXPECT_EQ(standin.counters().allocations, first.allocations);
  EXPECT_EQ(standin.counters().handles, first.handles);
}

TEST_F(RadeonFaults, FortySizeChangesLevelOffThoughTheDriverLeaksImports) {
  struct Shared {
    std::unique_ptr<SharedFile> file;
    api::Buffer buffer;
  };
  const StandIn standin("gfx1201");
  standin.play_fault("leak");
  const api::Device device("hip");
  const auto make = [&](std::size_t bytes) {
    auto file = std::make_unique<SharedFile>(bytes);
    api::Buffer buffer = import(device, *file, bytes);
    return Shared{std::move(file), std::move(buffer)};
  };
  api::BufferPool<Shared> pool;
  Session session(device, model);
  std::vector<std::int64_t> bytes_held;
  for (int change = 0; change < 40; ++change) {
    const Colours picture({20 + 9 * (change % 4), 30 - 7 * (change % 4)}, texture);
    const auto shared = pool.acquire(picture.values.size() * sizeof(frame::Rgba), make);
    EXPECT_TRUE(run_in_place(session, *shared->file, shared->buffer, picture) ==
                Session(device, model).run(picture));
    bytes_held.push_back(standin.counters().bytes);
  }
  EXPECT_EQ(bytes_held[39], bytes_held[7]);
}

TEST_F(RadeonFaults, WhereImportsFailTheFrameIsCopied) {
  const StandIn standin("gfx1201");
  standin.play_fault("import");
  const api::Device device("hip");
  const SharedFile file(4096);
  Session session(device, model);
  EXPECT_TRUE(run_in_place(session, file, import(device, file, 4096), colour) ==
              Session(device, model).run(colour));
  EXPECT_FALSE(session.reported(RELUME_REPORT_ZERO_COPY));
}

TEST_F(RadeonFaults, JobsOf600MillisecondsLeaveTheFrameAndSuspendThePass) {
  const StandIn standin("gfx1201");
  Session session(api::Device("hip"), model, RELUME_MODE_INLINE);
  Colours shown = colour;
  session.frame.colour = session.frame.result = shown;
  session.pass.prepare(session.frame);
  standin.slow_down("frame_features:600");
  for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(session.pass.run(session.frame).status, RELUME_TIMED_OUT);
  EXPECT_EQ(session.pass.statistics().state, RELUME_PASS_SUSPENDED);
  EXPECT_EQ(session.pass.run(session.frame).status, RELUME_SKIPPED);
  session.pass.reset();  // which waits for the late jobs
  EXPECT_TRUE(shown == colour);
}

TEST_F(RadeonFaults, SemaphoresOrderAFrameAndTeardownGivesEverythingBack) {
  const StandIn standin("gfx1201");
  const standin::Counters before = standin.counters();
  {
    const api::Device device("hip");
    const SharedFile timeline(8);
    const api::Semaphore semaphore(device, RELUME_SEMAPHORE_TIMELINE_FD, timeline.descriptor());
    const std::atomic_ref value(*timeline.as<std::uint64_t>());
    const SharedFile file(4096);
    const api::Buffer buffer = import(device, file, 4096);
    Session session(device, model);
    session.frame.colour = session.frame.result =
        relume_buffer_image(RELUME_FORMAT_RGBA32F, size.width, size.height, buffer.get(), 0);
    session.frame.wait = {.semaphore = semaphore.get(), .value = 1};
    session.frame.signal = {.semaphore = semaphore.get(), .value = 2};
    session.pass.submit(session.frame);
    std::ranges::copy(colour.values, file.as<frame::Rgba>());
    value.store(1);
    EXPECT_EQ(session.pass.wait().status, RELUME_OK);
    EXPECT_EQ(value.load(), 2);
    const Colours result(size, [&](int x, int y) { return file.as<frame::Rgba>()[y * size.width + x]; });
    EXPECT_TRUE(result == Session(device, model).run(colour));
  }
  EXPECT_EQ(standin.counters().bytes, before.bytes);
  EXPECT_EQ(standin.counters().handles, before.handles);
}

}  // namespace
}  // namespace relume::test
