// Dumps: what is written, and how it replays.
#include <cmath>
#include <fstream>

#include "base/files.hpp"
#include "pass/rig.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

constexpr Size size{12, 8};

class Dumps : public OnEachDevice {
 protected:
  [[nodiscard]] std::string meta(int job) const {
    return folder / ("dlssnr_meta" + std::to_string(job) + ".json");
  }

  const TemporaryFolder folder;
};
INSTANTIATE_ON_EACH_DEVICE(Dumps);

TEST_P(Dumps, ReplayToTheSamePicture) {
  const api::Device device(GetParam());
  const api::Model model = api::Model::synthesize("tiny", 1);
  const Pixels<std::uint32_t, RELUME_FORMAT_RG16F> motion({6, 4}, frame::to_halves({0.25F, -0.125F, 0}).rg);
  const Pixels<std::uint16_t, RELUME_FORMAT_R16> depth(size, [](int x, int y) { return x * y; });
  const Colours mask({3, 3}, texture);
  Session game(device, model);
  game.frame.flags = RELUME_FRAME_JITTERED_COLOUR;
  game.frame.encoding = RELUME_ENCODING_LINEAR;
  game.frame.motion = motion;
  game.frame.motion_scale[1] = -2;
  game.frame.depth = depth;
  game.frame.mask = mask;
  game.frame.camera_far = INFINITY;
  game.settings.tone = 0.3F;
  std::vector<Colours> shown;
  for (int job = 1; job <= 5; ++job) {
    if (job == 2) game.pass.dump(folder.path(), 3);
    game.frame.jitter[0] = 0.1F * job;
    shown.push_back(game.run(Colours(size, [&](int x, int y) { return texture(x + job, y); })));
  }
  EXPECT_FALSE(std::filesystem::exists(meta(5)));

  Session replay(device, model);
  for (int job = 2; job <= 4; ++job) {
    const api::Dump dump(meta(job));
    Colours result(size);
    relume_frame frame = dump.frame();
    frame.result = result;
    replay.pass.configure(dump.settings());
    replay.pass.run(frame);
    EXPECT_TRUE(result == shown[job - 1]) << job;

    const MappedFile out(folder / ("dlssnr_out" + std::to_string(job) + ".raw"));
    ASSERT_EQ(out.bytes().size(), size.area() * 12);
    EXPECT_EQ(std::memcmp(&out.bytes()[12], &result(1, 0), 12), 0);
  }
}

// Release 0.1.0 wrote these from an 8-bit clip, with noise, history and estimated motion.
TEST(StoredDumps, OfVersion1ReplayToWhatTheyShowed) {
  Session replay(api::Device("reference"), api::Model::load(data_file("models/tiny-version1.safetensors")));
  for (const std::string job : {"1", "2"}) {
    const api::Dump dump(data_file("dumps/version1/dlssnr_meta" + job + ".json"));
    Colours result({32, 24});
    relume_frame frame = dump.frame();
    frame.result = result;
    replay.pass.configure(dump.settings());
    replay.pass.run(frame);

    const MappedFile out(data_file("dumps/version1/dlssnr_out" + job + ".raw"));
    ASSERT_EQ(out.bytes().size(), result.size.area() * sizeof(frame::Rgb));
    const auto* stored = reinterpret_cast<const frame::Rgb*>(out.bytes().data());
    for (std::size_t index = 0; index < result.values.size(); ++index) {
      const frame::Rgb error = frame::each<math::abs>(result.values[index].rgb - stored[index]);
      ASSERT_LT(std::max({error.r, error.g, error.b}), 0.501F / 255) << job << ' ' << index;
    }
  }
}

TEST_P(Dumps, ThatAreDamagedAreRefusedByName) {
  Rig rig(GetParam());
  expect_refused(relume_pass_dump(rig.pass.get(), (folder / "none").c_str(), 1), RELUME_ERROR_FILE,
                 "none: no such folder");
  rig.pass.dump(folder.path(), 1);
  rig.run(Colours(size));
  std::string good;
  std::getline(std::ifstream(meta(1)), good, '\0');
  const auto refused = [&](const std::string& from, const std::string& to, relume_status status,
                           const char* message) {
    std::ofstream(meta(1)) << std::string(good).replace(good.find(from), from.size(), to);
    relume_dump* dump = nullptr;
    expect_refused(relume_dump_load(meta(1).c_str(), &dump), status, message);
  };
  refused("{", "[", RELUME_ERROR_FORMAT, "meta1.json: it is not valid JSON, near byte");
  refused("relume-dump", "other", RELUME_ERROR_FORMAT, "meta1.json: it is not a relume dump");
  refused("\"version\": 1", "\"version\": 2", RELUME_ERROR_FORMAT, "version 2");
  refused("\"in_width\"", "\"width\"", RELUME_ERROR_FORMAT, "\"in_width\" is missing");
  refused("\"style\": 0", "\"style\": \"x\"", RELUME_ERROR_FORMAT, "\"style\" is not a number");
  refused("\"in_width\": 12", "\"in_width\": 100000", RELUME_ERROR_FORMAT, "past the limit");
  refused("\"in_width\": 12", "\"in_width\": 13", RELUME_ERROR_FORMAT, "dlssnr_in1.raw: it has 1152 bytes");
  refused("\"job\": 1", "\"job\": 5", RELUME_ERROR_FILE, "dlssnr_in5.raw");
}

TEST_P(Dumps, TakeTheDefaultForAMissingKey) {
  Rig rig(GetParam());
  rig.settings.tone = rig.settings.structure = 0.5F;
  rig.pass.dump(folder.path(), 1);
  rig.run(Colours(size));
  std::string text = content_of(meta(1));
  save(meta(1), text.replace(text.find("\"tone\""), 6, "\"tune\""));
  const api::Dump dump(meta(1));
  EXPECT_EQ(dump.settings().tone, 1);
  EXPECT_EQ(dump.settings().structure, 0.5F);
}

TEST_P(Dumps, FollowTheFoldersLastAndReplaceNone) {
  save(folder / "dlssnr_out7.raw", "another program's");
  save(folder / "notes99.txt", "");
  Rig first(GetParam()), second(GetParam());
  first.pass.dump(folder.path(), 2);
  second.pass.dump(folder.path(), 1);
  first.run(Colours(size, grey(0.25F)));
  second.run(Colours(size, grey(0.5F)));
  first.run(Colours(size, grey(0.75F)));
  for (int number = 8; number <= 10; ++number) {
    const api::Dump dump(meta(number));
    EXPECT_EQ(*static_cast<const float*>(dump.frame().colour.host), 0.25F * (number - 7));
  }
  EXPECT_EQ(content_of(folder / "dlssnr_out7.raw"), "another program's");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2 + 3 * 3);
}

TEST_P(Dumps, ThatCannotBeWrittenAreReportedAndCostNoFrame) {
  const LogLines log;
  Rig rig(GetParam());
  rig.script->head = [](int, int, const Lanes&) { return Head{1, 1, 1, 0}; };
  rig.pass.dump(folder.path(), 2);
  rig.run(Colours(size));
  EXPECT_FALSE(rig.reported(RELUME_REPORT_DUMP_FAILED));
  std::filesystem::remove_all(folder.path());
  EXPECT_EQ(rig.run(Colours(size))(0, 0).rgb.r, 0.25F);
  EXPECT_TRUE(rig.reported(RELUME_REPORT_DUMP_FAILED));
  EXPECT_EQ(log.count("dump: "), 1);
}

}  // namespace
}  // namespace relume::test
