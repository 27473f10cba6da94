// What is particular to HIP: its declarations, its list of devices, imports and faults.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "backends/devices.hpp"
#include "backends/gpu/runtime/code_object.hpp"
#include "backends/gpu/runtime/discovery.hpp"
#include "backends/gpu/runtime/driver.hpp"
#include "standin/session.hpp"
#include "support/environment.hpp"

namespace relume::gpu {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The figures are those of the headers of HIP 7.1.
TEST(HipDeclarations, HaveAmdsSizesAndOffsets) {
  using abi::hip::DeviceProperties;
  EXPECT_EQ(sizeof(DeviceProperties), 1472);
  EXPECT_EQ(offsetof(DeviceProperties, luid), 272);
  EXPECT_EQ(offsetof(DeviceProperties, memory_bytes), 288);
  EXPECT_EQ(offsetof(DeviceProperties, wave_size), 308);
  EXPECT_EQ(offsetof(DeviceProperties, multiprocessors), 388);
  EXPECT_EQ(offsetof(DeviceProperties, integrated), 396);
  EXPECT_EQ(offsetof(DeviceProperties, architecture), 1160);
  EXPECT_EQ(sizeof(abi::MemoryDescription), 104);
  EXPECT_EQ(offsetof(abi::MemoryDescription, handle), 8);
  EXPECT_EQ(offsetof(abi::MemoryDescription, bytes), 24);
  EXPECT_EQ(offsetof(abi::MemoryDescription, flags), 32);
  EXPECT_EQ(sizeof(abi::BufferDescription), 88);
  EXPECT_EQ(offsetof(abi::BufferDescription, flags), 16);
  EXPECT_EQ(sizeof(abi::SemaphoreDescription), 96);
  EXPECT_EQ(offsetof(abi::SemaphoreDescription, flags), 24);
  EXPECT_EQ(sizeof(abi::SemaphoreParameters), 144);
  EXPECT_EQ(offsetof(abi::SemaphoreParameters, flags), 72);
}

TEST(HipDeclarations, ResolveInTheRealLibrary) {
  const char* path = std::getenv("RELUME_TEST_HIP_LIBRARY");
  if (path == nullptr) GTEST_SKIP() << "RELUME_TEST_HIP_LIBRARY does not name AMD's libamdhip64";
  std::string reason;
  const auto library = Library::open(path, reason);
  ASSERT_TRUE(library) << reason;
  const Driver driver(Api::hip, *library);
  int version = 0;
  EXPECT_EQ(driver.hip.get_runtime_version(&version), abi::success);
  EXPECT_GE(version, 60'000'000);
  EXPECT_THAT(driver.describe(abi::out_of_memory), HasSubstr("out of memory"));
}

TEST(HipDeclarations, AnotherLibraryIsRefusedByTheSymbolThatItLacks) {
  std::string reason;
  const auto library = Library::open("libm.so.6", reason);
  ASSERT_TRUE(library) << reason;
  EXPECT_THAT(test::failure_of([&] { Driver(Api::hip, *library); }), HasSubstr("lacks hipInit"));
}

TEST(CodeObjects, NvidiaChipsRunEarlierCodeOfTheirMajorVersionAndRadeonsOnlyTheirOwn) {
  const CodeObject objects[] = {{"sm_80"}, {"sm_86"}, {"sm_89"}, {"sm_90"}, {"sm_120"}, {"gfx1200"}};
  const auto chosen = [&](std::string_view architecture) {
    const CodeObject* object = find_code_object(objects, architecture);
    return object != nullptr ? object->architecture : "none";
  };
  EXPECT_EQ(chosen("sm_86"), "sm_86");
  EXPECT_EQ(chosen("sm_87"), "sm_86");
  EXPECT_EQ(chosen("sm_121"), "sm_120");
  EXPECT_EQ(chosen("sm_75"), "none");
  EXPECT_EQ(chosen("sm_100"), "none");
  EXPECT_EQ(chosen("gfx1200"), "gfx1200");
  EXPECT_EQ(chosen("gfx1201"), "none");
}

class Hip : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_STANDIN_PLAYS("gfx1201"); }
};

TEST_F(Hip, ListsEveryDevice) {
  const test::StandIn standin("gfx1036,gfx1201");
  const std::vector<DeviceInfo> devices = list_gpus(Api::hip).devices;
  ASSERT_EQ(devices.size(), 2);
  EXPECT_TRUE(devices[0].integrated);
  EXPECT_THAT(devices[0].unusable, AllOf(HasSubstr("no kernels for gfx1036"), HasSubstr("gfx1201")));
  const DeviceInfo& card = devices[1];
  EXPECT_EQ(card.id, "hip:1");
  EXPECT_EQ(card.name, "Stand-in for a Radeon gfx1201");
  EXPECT_EQ(card.architecture, "gfx1201");
  EXPECT_EQ(card.compute_units, 64);
  EXPECT_EQ(card.memory_bytes, std::size_t{16} << 30);
  EXPECT_EQ(card.runtime_version, 70260201);
  EXPECT_EQ(card.pci_address, "0000:0b:00.0");
  EXPECT_EQ(card.unusable, "");
}

TEST_F(Hip, WithoutADeviceSaysSo) {
  const test::StandIn standin("");
  const std::string cause = test::failure_of([] { open_device("hip"); });
  EXPECT_THAT(cause, testing::StartsWith("hip: HIP reports no device"));
  EXPECT_EQ(cause.find("/dev/kfd") != std::string::npos, access("/dev/kfd", R_OK | W_OK) != 0);
}

TEST_F(Hip, IsToldNotToEndTheProgramOnAFault) {
  const test::StandIn standin("gfx1201");
  open_device("hip");
  EXPECT_TRUE(standin.counters().survives_faults);
}

TEST_F(Hip, AWaitLeavesTheCoreFree) {
  const test::StandIn standin("gfx1201");
  const auto device = open_device("hip");
  const Memory flag = device->allocate(4);
  const auto queue = device->make_queue();
  standin.slow_down("set_flag:300");
  queue->set_flag(reinterpret_cast<std::uint32_t*>(flag.get()), 1);
  rusage before{}, after{};
  getrusage(RUSAGE_THREAD, &before);
  queue->finish();
  getrusage(RUSAGE_THREAD, &after);
  EXPECT_GT(after.ru_nvcsw - before.ru_nvcsw, 10) << "a thread that spins never gives up its core";
}

TEST_F(Hip, AnImportLeavesNoDescriptorOpen) {
  const test::StandIn standin("gfx1201");
  const test::SharedFile buffer(4096);
  const auto device = open_device("hip");
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = open_files();
  std::ignore = device->import_memory({MemoryHandleType::opaque_fd, buffer.descriptor(), 4096, 0, 8});
  EXPECT_EQ(open_files(), before);
}

TEST_F(Hip, TheLatestLaptopChipsHaveKernels) {
  SKIP_UNLESS_FULL_RUN();
  const test::StandIn standin("gfx1152,gfx1153");
  for (const DeviceInfo& device : list_gpus(Api::hip).devices) EXPECT_EQ(device.unusable, "");
}

TEST_F(Hip, EveryShippedCodeObjectLoadsAndRuns) {
  for (const CodeObject& object : embedded_code_objects()) {
    if (!object.architecture.starts_with("gfx")) continue;
    const test::StandIn standin{std::string(object.architecture)};
    EXPECT_EQ(open_device("hip")->info().architecture, object.architecture);
  }
}

TEST_F(Hip, PrefersACardToAnIntegratedChip) {
  if (!test::StandIn::can_play("gfx1103")) GTEST_SKIP() << "this build has no kernels for an integrated chip";
  const test::StandIn standin("gfx1103,gfx1030,gfx1201");
  EXPECT_EQ(open_device("auto")->info().id, "hip:2");
  EXPECT_EQ(open_device("hip")->info().id, "hip:2");
  EXPECT_EQ(open_device("hip:0")->info().id, "hip:0");
  EXPECT_THAT(test::failure_of([] { open_device("hip:1"); }), HasSubstr("no kernels for gfx1030"));
}

TEST_F(Hip, MatchesByLuidThenUuidThenPciAddress) {
  const test::StandIn standin("gfx1201,gfx1201");
  const auto matched = [](const DeviceIdentity& identity) {
    return open_matching_device(identity)->info().id;
  };
  EXPECT_EQ(matched({{{2}}, {{1}}, "0000:0a:00.0"}), "hip:1");
  EXPECT_EQ(matched({{}, {{2}}, "0000:0a:00.0"}), "hip:1");
  EXPECT_EQ(matched({{}, {{9}}, "0000:0B:00.0"}), "hip:1");
  EXPECT_THAT(test::failure_of([&] { matched({{{9}}}); }), HasSubstr("no GPU has the LUID"));
  EXPECT_THAT(test::failure_of([&] { matched({}); }), HasSubstr("no GPU has the LUID"));
}

TEST_F(Hip, ADeviceThatRunsNoKernelIsNotOpened) {
  const test::StandIn standin("gfx1201");
  const std::int64_t handles = standin.counters().handles;
  standin.play_fault("launch");
  EXPECT_THAT(test::failure_of([] { open_device("hip"); }),
              HasSubstr("cannot launch set_flag: launch failure"));
  standin.play_fault("silent");
  EXPECT_THAT(test::failure_of([] { open_device("hip"); }), HasSubstr("did not run"));
  EXPECT_EQ(standin.counters().handles, handles);
}

TEST_F(Hip, ALostDeviceFailsEveryCallAndStillCloses) {
  const test::StandIn standin("gfx1201");
  const standin::Counters before = standin.counters();
  {
    const auto device = open_device("hip");
    const Memory memory = device->allocate(64);
    const auto queue = device->make_queue();
    const auto event = device->make_timestamp();
    queue->timestamp(*event);
    standin.play_fault("lost");
    const auto lost = HasSubstr("illegal memory access (HIP error 700)");
    EXPECT_THAT(test::failure_of([&] { queue->fill(memory.get(), 0, 64); }), lost);
    EXPECT_THAT(test::failure_of([&] { queue->timestamp(*event); }), lost);
    EXPECT_THAT(test::failure_of([&] { queue->finish(); }), lost);
  }
  EXPECT_EQ(standin.counters().handles, before.handles);
  EXPECT_EQ(standin.counters().bytes, before.bytes);
}

TEST_F(Hip, SharesMemoryAndSemaphoresAndLeavesTheirHandlesToTheCaller) {
  const test::StandIn standin("gfx1201");
  const standin::Counters before = standin.counters();
  const test::SharedFile buffer(4096);
  const test::SharedFile timeline(8);
  {
    const auto device = open_device("hip");
    const Memory memory =
        device->import_memory({MemoryHandleType::opaque_fd, buffer.descriptor(), 4096, 256, 8});
    const auto semaphore = device->import_semaphore(SemaphoreHandleType::timeline_fd, timeline.descriptor());
    const auto queue = device->make_queue();
    queue->wait(*semaphore, 1);
    queue->copy(memory.get() + 4, memory.get(), 4);
    queue->signal(*semaphore, 2);
    buffer.as<std::uint32_t>()[64] = 1234;
    std::atomic_ref(*timeline.as<std::uint64_t>()).store(1);
    queue->finish();
  }
  EXPECT_EQ(buffer.as<std::uint32_t>()[65], 1234);
  EXPECT_EQ(*timeline.as<std::uint64_t>(), 2);
  EXPECT_NE(fcntl(buffer.descriptor(), F_GETFD), -1);
  EXPECT_NE(fcntl(timeline.descriptor(), F_GETFD), -1);
  EXPECT_EQ(standin.counters().handles, before.handles);
  EXPECT_EQ(standin.counters().bytes, before.bytes);
}

}  // namespace
}  // namespace relume::gpu
