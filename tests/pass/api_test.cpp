// The C API's contract: arguments, handles and the binary layout.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/files.hpp"
#include "model/synthetic.hpp"
#include "pass/rig.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

constexpr Size size{12, 8};

TEST(Api, TheGuideListsEverySettingAndBackEnd) {
  const std::string guide = content_of("docs/api.md");
  std::string settings = "|---|---|---|\n";
  for (const relume_setting_info& setting : api::list_settings()) {
    const bool resets = (setting.flags & RELUME_SETTING_RESETS_HISTORY) != 0;
    settings += fmt::format("| `{}` | `{}` | {} |\n", setting.name, setting.field, resets ? "yes" : "no");
  }
  EXPECT_THAT(guide, HasSubstr(settings + '\n'));
  std::string backends = "Runs on .\n[-|]+\n";
  for (const relume_backend_info& backend : api::list_backends())
    backends += fmt::format(". `{}` [^\n]+\n", backend.name);
  EXPECT_THAT(guide, testing::ContainsRegex(backends + '\n'));
}

TEST(Api, ChecksStructSizes) {
  const Rig rig;
  relume_settings settings{};
  expect_refused(relume_pass_configure(rig.pass.get(), &settings), RELUME_ERROR_ARGUMENT, "init function");
  settings.struct_size = sizeof settings + 4;
  expect_refused(relume_pass_configure(rig.pass.get(), &settings), RELUME_ERROR_UNSUPPORTED, "newer");

  struct {
    relume_model_info known = relume_model_info_init();
    int added = 7;
  } newer;
  newer.known.struct_size = sizeof newer;
  EXPECT_EQ(relume_model_describe(rig.model.get(), &newer.known), RELUME_OK);
  EXPECT_STREQ(newer.known.topology, "tiny");
  EXPECT_EQ(newer.added, 7);
}

TEST(Api, RefusesNull) {
  relume_pass* pass = nullptr;
  relume_model* model = nullptr;
  const relume_frame frame = relume_frame_init();
  expect_refused(relume_pass_create(nullptr, nullptr, nullptr, &pass), RELUME_ERROR_ARGUMENT, "is NULL");
  expect_refused(relume_pass_submit(nullptr, &frame, nullptr), RELUME_ERROR_ARGUMENT, "pass is NULL");
  expect_refused(relume_pass_run(Rig().pass.get(), nullptr, nullptr), RELUME_ERROR_ARGUMENT, "frame is NULL");
  expect_refused(relume_model_load(nullptr, nullptr, &model), RELUME_ERROR_ARGUMENT, "path is NULL");
  expect_refused(relume_device_open("cpu", nullptr), RELUME_ERROR_ARGUMENT, "is NULL");
  expect_refused(relume_buffer_write(nullptr, 0, "x", 1), RELUME_ERROR_ARGUMENT, "buffer is NULL");
  relume_pass_release(nullptr);
}

TEST(Api, ListsAndOpensDevices) {
  const std::vector<relume_device_info> devices = api::Device::list();
  ASSERT_GE(devices.size(), 2);
  EXPECT_STREQ(api::Device(devices.back().id).info().id, "reference");
  relume_device* device = nullptr;
  expect_refused(relume_device_open("abacus", &device), RELUME_ERROR_ARGUMENT, "'abacus' is no device");
  expect_refused(relume_device_open("hip:99", &device), RELUME_ERROR_NO_DEVICE, "hip:99");
  const relume_device_identity unknown{};
  expect_refused(relume_device_open_matching(&unknown, &device), RELUME_ERROR_NO_DEVICE, "LUID");
  for (const relume_device_info& info : devices) {
    if (info.is_gpu != 0 && info.unusable[0] == '\0') {
      const relume_device_identity found = api::Device(info.identity).info().identity;
      EXPECT_STREQ(found.pci_address, info.identity.pci_address) << info.id;
    }
  }
}

TEST(Api, LoadsModelsFromFilesAndMemory) {
  const TemporaryFolder folder;
  const std::vector<std::byte> flat = synthetic_flat_model(Topology::tiny(), 1);
  write_file(folder / "模型", flat);
  const api::Device device("cpu");
  const auto picture = [&](const api::Model& model) {
    return Session(device, model).run(Colours(size, texture));
  };
  const Colours expected = picture(api::Model::synthesize("tiny", 1));
  EXPECT_TRUE(picture(api::Model::load(folder / "模型")) == expected);
  EXPECT_TRUE(picture(api::Model::load_memory(flat.data(), flat.size())) == expected);

  relume_model* model = nullptr;
  expect_refused(relume_model_load((folder / "none").c_str(), nullptr, &model), RELUME_ERROR_FILE, "none");
  expect_refused(relume_model_load_memory(flat.data(), 100, nullptr, &model), RELUME_ERROR_FORMAT,
                 "in memory");
  expect_refused(relume_model_synthesize("huge", 1, &model), RELUME_ERROR_ARGUMENT, "'huge'");
}

TEST(Api, RefusesBadFramesByNameAndGoesOn) {
  Rig rig;
  const Colours colour(size);
  const api::Buffer buffer(rig.device, 2000), foreign(api::Device("cpu"), 2000);
  const auto in = [](const api::Buffer& where, std::uint64_t offset) {
    return relume_buffer_image(RELUME_FORMAT_RGBA32F, size.width, size.height, where.get(), offset);
  };
  const auto refused = [&](relume_status status, const char* message,
                           const std::function<void(relume_frame&)>& spoil) {
    relume_frame frame = relume_frame_init();
    frame.colour = frame.result = colour;
    spoil(frame);
    std::uint64_t job = 9;
    expect_refused(relume_pass_submit(rig.pass.get(), &frame, &job), status, message);
    EXPECT_EQ(job, 0);
    EXPECT_THAT(rig.pass.statistics().reason, HasSubstr(message));
  };
  constexpr relume_status argument = RELUME_ERROR_ARGUMENT, unsupported = RELUME_ERROR_UNSUPPORTED;
  refused(argument, "colour: a frame needs one", [](auto& frame) { frame.colour = {}; });
  refused(argument, "a result or a residual", [](auto& frame) { frame.result = {}; });
  refused(argument, "colour: it has no pixels", [](auto& frame) { frame.colour.host = nullptr; });
  refused(unsupported, "colour: format 99", [](auto& frame) { frame.colour.format = 99; });
  refused(unsupported, "depth: format 9", [&](auto& frame) { frame.depth = colour; });
  refused(unsupported, "limit of 16384 a side", [](auto& frame) { frame.colour.width = 16385; });
  refused(unsupported, "67108864 pixels",
          [](auto& frame) { frame.colour.width = frame.colour.height = 8193; });
  refused(argument, "row pitch of 16", [](auto& frame) { frame.colour.row_pitch = 16; });
  refused(argument, "result: it must", [](auto& frame) { frame.result.format = RELUME_FORMAT_RGBA8; });
  refused(argument, "residual: it must",
          [&](auto& frame) { frame.residual = colour, --frame.residual.height; });
  refused(argument, "do not fit", [&](auto& frame) { frame.colour = in(buffer, 480); });
  refused(argument, "do not fit", [&](auto& frame) { frame.colour = in(buffer, UINT64_MAX - 15); });
  refused(argument, "multiples of 16", [&](auto& frame) { frame.colour = in(buffer, 4); });
  refused(argument, "not of the pass's device", [&](auto& frame) { frame.colour = in(foreign, 0); });
  refused(argument, "wait: 4 bytes", [&](auto& frame) { frame.wait = {nullptr, buffer.get(), 2000, 1}; });
  refused(argument, "encoding is 4", [](auto& frame) { frame.encoding = 4; });
  refused(unsupported, "flags 0x100", [](auto& frame) { frame.flags = 0x101; });
  rig.run(colour);
  EXPECT_EQ(rig.report.job, 1);
}

TEST(Api, RefusesSettingsAndOptionsOutOfRange) {
  const Rig rig;
  relume_settings settings = relume_settings_init();
  settings.model_resolution = 0.2F;
  expect_refused(relume_pass_configure(rig.pass.get(), &settings), RELUME_ERROR_ARGUMENT,
                 "model_resolution is 0.2; it must be from 0.25 to 1");
  settings.intensity = NAN;
  expect_refused(relume_pass_configure(rig.pass.get(), &settings), RELUME_ERROR_ARGUMENT, "intensity is nan");
  relume_pass_options options = relume_pass_options_init();
  options.wait_limit_ms = 2000;
  relume_pass* pass = nullptr;
  expect_refused(relume_pass_create(rig.device.get(), rig.model.get(), &options, &pass),
                 RELUME_ERROR_ARGUMENT, "from 50 to 1000");
}

TEST(Api, RemembersTheLast64Jobs) {
  Rig rig;
  EXPECT_EQ(rig.pass.poll().status, RELUME_PENDING);
  for (int index = 0; index < 70; ++index) rig.run(Colours({1, 1}));
  EXPECT_EQ(rig.pass.poll().report.job, 70);
  EXPECT_EQ(rig.pass.wait(7).report.frame_number, 6);
  expect_refused(relume_pass_wait(rig.pass.get(), 6, nullptr), RELUME_ERROR_ARGUMENT, "job 6");
  expect_refused(relume_pass_wait(rig.pass.get(), 71, nullptr), RELUME_ERROR_ARGUMENT, "job 71");
}

TEST(Api, SharesWeightsAndLetsHandlesGoInAnyOrder) {
  Rig rig;
  rig.script->head = [](int, int, const Lanes&) { return Head{1, 1, 1, 0}; };
  api::Pass second(rig.device, rig.model);
  EXPECT_EQ(rig.script->loads, 1);
  api::Buffer buffer(rig.device, 16);
  Colours result({1, 1});
  rig.frame.colour = relume_buffer_image(RELUME_FORMAT_RGBA32F, 1, 1, buffer.get(), 0);
  rig.frame.result = result;
  rig.device.reset();
  rig.model.reset();
  second.submit(rig.frame);
  buffer.reset();
  second.reset();
  rig.pass.reset();
  EXPECT_EQ(result(0, 0).rgb.r, 0.25F);
  EXPECT_EQ(rig.script->allocated_bytes(), 0);
}

TEST(Api, AFailedImportFallsBackToCopiesAndSaysSo) {
  const LogLines log;
  Rig rig;
  rig.script->head = [](int, int, const Lanes&) { return Head{1, 1, 1, 0}; };
  relume_external_memory memory = relume_external_memory_init();
  memory.allocation_bytes = memory.bytes = 32;
  relume_buffer* refused = nullptr;
  expect_refused(relume_buffer_import(rig.device.get(), &memory, &refused), RELUME_ERROR_UNSUPPORTED,
                 "cannot import");

  Colours mapped({2, 1});
  memory.host_fallback = mapped.values.data();
  const api::Buffer buffer(rig.device, memory);
  EXPECT_EQ(buffer.address(), nullptr);
  EXPECT_EQ(log.count("copying through host memory"), 1);
  rig.frame.colour = relume_buffer_image(RELUME_FORMAT_RGBA32F, 1, 1, buffer.get(), 0);
  rig.frame.result = relume_buffer_image(RELUME_FORMAT_RGBA32F, 1, 1, buffer.get(), 16);
  EXPECT_EQ(rig.pass.run(rig.frame).report.flags & RELUME_REPORT_ZERO_COPY, 0);
  EXPECT_EQ(mapped(1, 0).rgb.r, 0.25F);
}

TEST(Api, ThePoolLevelsOffOverFortySizeChanges) {
  api::BufferPool<std::size_t> pool;
  std::size_t imported = 0;
  const auto import = [&](std::size_t capacity) { return imported += capacity, capacity; };
  for (std::size_t change = 0; change < 40; ++change) {
    const std::size_t bytes = (1280 + 16 * change) * (720 + 9 * change) * 8;
    const auto colour = pool.acquire(bytes, import), residual = pool.acquire(bytes, import);
    EXPECT_NE(colour, residual);
    EXPECT_GE(std::min(*colour, *residual), bytes);
  }
  EXPECT_EQ(imported, 48 << 20);
}

}  // namespace
}  // namespace relume::test
