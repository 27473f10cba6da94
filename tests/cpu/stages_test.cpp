// The vectorised frame stages against the plain ones, which tests/pass holds to the same marks as a GPU's.
#include <cmath>
#include <set>

#include "backends/cpu/stage_rows.hpp"
#include "frame/stages.hpp"
#include "jobs/handles.hpp"
#include "pass/rig.hpp"

namespace relume::test {
namespace {

// A real network would round small differences away. This one's head is a sum of every fourth lane.
class LinearEngine final : public HostEngine {
 public:
  [[nodiscard]] std::size_t scratch_bytes(const Step& /*step*/) const override { return 0; }

  void run(const Step& step, std::byte* arena) const override {
    if (step.block.entry == Entry::lift) {
      const auto* features = reinterpret_cast<const Half*>(arena + step.input.offset);
      sums_.assign(step.grid.area() * head_channels, 0);
      for (std::size_t index = 0; index < step.grid.area() * feature_lanes; ++index) {
        sums_[index / feature_lanes * head_channels + index % head_channels] += to_float(features[index]) / 8;
      }
    }
    if (step.block.exit == Exit::head) {
      std::ranges::transform(sums_, reinterpret_cast<Half*>(arena + step.output.offset),
                             [](float sum) { return to_half(sum); });
    }
  }

 private:
  mutable std::vector<float> sums_;
};

std::set<std::string_view> stages_found;

RunRow find_and_note(std::string_view kernel) {
  const RunRow row = cpu::find_faster_row(kernel);
  if (row != nullptr) stages_found.insert(kernel);
  return row;
}

api::Device linear_device(FindRow find_row) {
  const auto make_engine = [](const auto& /*model*/, Device& /*device*/) {
    return std::make_unique<LinearEngine>();
  };
  api::Device device;
  device.reset(device_handle(make_host_device({.id = "cpu"}, make_engine, find_row)));
  return device;
}

constexpr Size picture{101, 53};  // its rows end within a span

Colours panning(int frame) {
  return {picture, [=](int x, int y) { return texture((x + 2 * frame) / 2, y / 2); }};
}

// Of other sizes than the picture. They differ from texel to texel, and have holes.
const Motion motion({67, 80}, [](int x, int y) {
  const frame::Rgb random = texture(x, y).rgb;
  return frame::Point{x == y ? NAN : 16 * random.r - 8, 16 * random.g - 8};
});
const Depth depth({120, 40}, [](int x, int y) { return x == y ? NAN : texture(x, y / 2).rgb.b; });

struct Case {
  const char* name;
  const char* model;  // a built-in one, or null for the lanes and the head of the 71 blocks
  relume_encoding encoding;
  void (*adjust)(Session&) = [](Session&) {};
};

const Case cases[]{
    {"display", nullptr, RELUME_ENCODING_DISPLAY},
    {"still", nullptr, RELUME_ENCODING_LINEAR,
     [](Session& session) { session.frame.motion = {}, session.frame.flags = RELUME_FRAME_STILL; }},
    {"shrunk", nullptr, RELUME_ENCODING_LINEAR,
     [](Session& session) {
       session.settings.curve = RELUME_CURVE_SRGB, session.settings.model_resolution = 0.3F;
     }},
    {"disocclusion", nullptr, RELUME_ENCODING_LINEAR,
     [](Session& session) {
       session.settings.curve = RELUME_CURVE_SHOULDER;
       session.settings.disocclusion = session.settings.clamp_off_screen = 1;
       session.frame.depth_kind = RELUME_DEPTH_INVERTED;
     }},
    {"PQ", nullptr, RELUME_ENCODING_PQ,
     [](Session& session) { session.settings.curve = RELUME_CURVE_SHOULDER_MAX; }},
    {"estimated motion", "clarity", RELUME_ENCODING_LINEAR,
     [](Session& session) {
       session.frame.motion = {}, session.frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
       session.frame.depth_kind = {};
     }},
    {"light and clarity", "clarity", RELUME_ENCODING_DISPLAY,
     [](Session& session) { session.settings.light = 1, session.frame.depth_kind = RELUME_DEPTH_LINEAR; }},
};

// The second of two frames, so that there is history.
Colours result_of(const Case& given, FindRow find_row) {
  Session session(linear_device(find_row), given.model != nullptr ? api::Model::load_built_in(given.model)
                                                                  : api::Model::synthesize("tiny", 1));
  session.frame.motion = motion;
  session.frame.depth = depth;
  session.frame.depth_kind = RELUME_DEPTH_STANDARD;
  session.frame.encoding = given.encoding;
  session.settings.head_scale = 0.25F;
  given.adjust(session);
  session.run(panning(0));
  Colours result = session.run(panning(1));
  EXPECT_TRUE(session.reported(RELUME_REPORT_HISTORY));
  return result;
}

TEST(VectorStages, AllGiveThePlainOnesBits) {
  if (cpu::find_faster_row(frame::FeatureStage::kernel) == nullptr) GTEST_SKIP() << "no AVX2";
  for (const Case& given : cases) {
    SCOPED_TRACE(given.name);
    const Colours plain = result_of(given, nullptr);
    EXPECT_LT(psnr(panning(1), plain), 50) << "doing nothing must not pass";
    EXPECT_TRUE(result_of(given, find_and_note) == plain);
  }
#define RELUME_EXPECT_FOUND(Stage, name) \
  EXPECT_TRUE(stages_found.contains(#name)) << #name " was not compared";
  RELUME_FRAME_STAGES(RELUME_EXPECT_FOUND)
}

}  // namespace
}  // namespace relume::test
