// The whole pass, with a real network.
#include <cmath>
#include <thread>

#include "model/synthetic.hpp"
#include "pass/rig.hpp"

namespace relume::test {
namespace {

constexpr Size size{45, 30};

Colours panned(int index, Size extent = size) {
  return {extent, [&](int x, int y) { return texture((x + 2 * index) / 3, y / 3); }};
}

class WholePass : public OnEachDevice {
 protected:
  static api::Device device() { return api::Device(GetParam()); }

  static std::vector<Colours> sequence(Session& session, int frames) {
    const Motion motion(size, frame::Point{2, 0});
    session.frame.motion = motion;
    std::vector<Colours> results;
    results.reserve(frames);
    for (int index = 0; index < frames; ++index) results.push_back(session.run(panned(index)));
    return results;
  }

  const api::Model model = api::Model::synthesize("tiny", 1);
};
INSTANTIATE_ON_EACH_DEVICE(WholePass);

TEST_P(WholePass, ASequenceAgreesWithTheReference) {
  for (const relume_encoding encoding : {RELUME_ENCODING_DISPLAY, RELUME_ENCODING_LINEAR}) {
    Session fast(device(), model), exact(api::Device("reference"), model);
    fast.frame.encoding = exact.frame.encoding = encoding;
    fast.settings.intensity = exact.settings.intensity = 2;
    const std::vector<Colours> actual = sequence(fast, 4), expected = sequence(exact, 4);
    EXPECT_TRUE(fast.reported(RELUME_REPORT_HISTORY));
    for (int index = 0; index < 4; ++index) {
      EXPECT_GT(psnr(actual[index], expected[index]), 35);
      EXPECT_LT(psnr(panned(index), expected[index]), 30) << "the untouched frame must not pass";
    }
  }
}

TEST_P(WholePass, BuffersAndHostMemoryGiveTheSameBytes) {
  const api::Device shared = device();
  Session copied(shared, model), direct(shared, model);
  const std::vector<Colours> expected = sequence(copied, 4);
  EXPECT_FALSE(copied.reported(RELUME_REPORT_ZERO_COPY));
  EXPECT_EQ(copied.pass.statistics().host_copies, 12);

  // Two pictures in turn, one through a pointer of the caller's.
  const std::size_t bytes = size.area() * sizeof(frame::Rgba);
  api::Buffer own(shared, 3 * bytes);
  const api::Buffer wrapped(shared, static_cast<std::byte*>(own.address()) + bytes, bytes);
  own.write(2 * bytes, Motion(size, frame::Point{2, 0}).values.data(), bytes / 2);
  direct.frame.motion =
      relume_buffer_image(RELUME_FORMAT_RG32F, size.width, size.height, own.get(), 2 * bytes);
  for (int index = 0; index < 4; ++index) {
    Colours pixels = panned(index);
    own.write(index % 2 * bytes, pixels.values.data(), bytes);
    direct.frame.colour = direct.frame.result = relume_buffer_image(
        RELUME_FORMAT_RGBA32F, size.width, size.height, index % 2 == 0 ? own.get() : wrapped.get(), 0);
    EXPECT_NE(direct.pass.run(direct.frame).report.flags & RELUME_REPORT_ZERO_COPY, 0);
    own.read(index % 2 * bytes, pixels.values.data(), bytes);
    EXPECT_TRUE(pixels == expected[index]) << index;
  }
  EXPECT_EQ(direct.pass.statistics().host_copies, 0);
}

TEST_P(WholePass, EverySettingChangesThePicture) {
  const api::Device shared = device();
  const Size tiny{20, 16};
  const Motion motion(tiny, frame::Point{2, 0});
  const auto picture_with = [&](const std::function<void(relume_settings&)>& change) {
    Session session(shared, model);
    session.frame.encoding = RELUME_ENCODING_LINEAR;
    session.frame.exposure = 2;
    session.frame.motion = motion;
    session.frame.depth_kind = RELUME_DEPTH_LINEAR;
    session.settings.curve = RELUME_CURVE_SHOULDER;
    change(session.settings);
    const Depth near(tiny, 1.0F), far(tiny, 2.0F);
    session.frame.depth = near;
    session.run(panned(0, tiny));
    session.frame.depth = far;
    return session.run(panned(1, tiny));
  };
  std::vector<Colours> pictures{picture_with([](relume_settings&) {})};
  const auto expect_new = [&](auto relume_settings::* field, auto value) {
    Colours picture = picture_with([&](relume_settings& settings) { settings.*field = value; });
    EXPECT_EQ(std::ranges::count(pictures, picture), 0) << "change " << pictures.size();
    pictures.push_back(std::move(picture));
  };
  expect_new(&relume_settings::style, RELUME_STYLE_NATURAL);
  expect_new(&relume_settings::style, RELUME_STYLE_CINEMATIC);
  expect_new(&relume_settings::tone, 0.5F);
  expect_new(&relume_settings::structure, 0.5F);
  expect_new(&relume_settings::skin, 0.5F);
  expect_new(&relume_settings::auto_mask, 0);
  expect_new(&relume_settings::tone_channels, 0);
  expect_new(&relume_settings::intensity, 0.5F);
  expect_new(&relume_settings::colour_strength, 0.5F);
  expect_new(&relume_settings::head_scale, 0.01F);
  expect_new(&relume_settings::model_resolution, 0.5F);
  expect_new(&relume_settings::curve, RELUME_CURVE_REINHARD);
  expect_new(&relume_settings::curve, RELUME_CURVE_SRGB);
  expect_new(&relume_settings::curve, RELUME_CURVE_SHOULDER_MAX);
  expect_new(&relume_settings::history, 0);
  expect_new(&relume_settings::clamp_off_screen, 1);
  expect_new(&relume_settings::disocclusion, 1);
}

TEST_P(WholePass, AnySizeEqualsAFreshRun) {
  const api::Device shared = device();
  Session resized(shared, model);
  std::uint64_t first_bytes = 0;
  for (const Size extent : {Size{1, 1}, Size{131, 7}, Size{2, 67}, Size{33, 17}, Size{1, 1}}) {
    const Colours colour = panned(0, extent);
    const Colours result = resized.run(colour);
    EXPECT_FALSE(result == colour);
    EXPECT_TRUE(result == Session(shared, model).run(colour));
    if (first_bytes == 0) first_bytes = shared.info().allocated_bytes;
  }
  // Only the copy of the largest picture stays.
  EXPECT_LE(shared.info().allocated_bytes, first_bytes + 131 * 7 * sizeof(frame::Rgba));
}

TEST_P(WholePass, HugeActivationsSaturate) {
  Model loud = synthetic_model(Topology::tiny(), 1);
  Matrices<Half>& lift = loud.blocks.front().lift;
  for (int channel = 0; channel < lift.outputs; ++channel) {
    lift.values[3 * lift.outputs + channel] = to_half(channel % 2 == 0 ? 1e4F : -1e4F);  // lane 3 is always 1
  }
  // With 448 coming in, such a head moves a pixel by a few hundredths; with 1e4 it would clip.
  for (Half& weight : loud.blocks.back().head.values) weight = to_half(to_float(weight) / 2048);
  Session session(device(), model_handle(std::move(loud)));
  const Colours result = sequence(session, 2).back();
  EXPECT_FALSE(session.reported(RELUME_REPORT_NOT_FINITE));
  EXPECT_FALSE(result == panned(1));
  for (const frame::Rgba& pixel : result.values) ASSERT_GT(smallest(pixel.rgb), 0.1);
}

TEST_P(WholePass, PassesRunSideBySideOnTheirOwnThreads) {
  const api::Device shared = device();
  Session alone(shared, model);
  const Colours expected = sequence(alone, 3).back();
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int index = 0; index < 3; ++index) {
    threads.emplace_back([&] {
      Session session(shared, model);
      EXPECT_TRUE(sequence(session, 3).back() == expected);
    });
  }
}

// A frame in one buffer, behind two flag words.
class Flags : public WholePass {
 protected:
  static constexpr std::size_t ready = 0, done = 4, pixels = 16, bytes = size.area() * sizeof(frame::Rgba);

  void open(std::uint32_t wait_limit_ms, std::uint32_t token) {
    shared = device();
    buffer = api::Buffer(shared, pixels + bytes);
    relume_pass_options options = relume_pass_options_init();
    options.wait_limit_ms = wait_limit_ms;
    pass = api::Pass(shared, model, options);
    frame.flags = RELUME_FRAME_STILL;
    frame.colour = frame.result =
        relume_buffer_image(RELUME_FORMAT_RGBA32F, size.width, size.height, buffer.get(), pixels);
    frame.wait = {nullptr, buffer.get(), ready, token};
    frame.signal = {nullptr, buffer.get(), done, token};
    pass.prepare(frame);
  }
  void set(std::size_t offset, std::uint32_t value) { buffer.write(offset, &value, sizeof value); }
  [[nodiscard]] std::uint32_t word(std::size_t offset) const {
    std::uint32_t value = 0;
    buffer.read(offset, &value, sizeof value);
    return value;
  }
  [[nodiscard]] Colours picture() const {
    Colours colours(size);
    buffer.read(pixels, colours.values.data(), bytes);
    return colours;
  }

  api::Device shared;
  api::Buffer buffer;
  api::Pass pass;
  relume_frame frame = relume_frame_init();
};
INSTANTIATE_ON_EACH_DEVICE(Flags);

TEST_P(Flags, TheWaitReleasesWhenTheWordArrives) {
  open(1000, 2);
  const Colours expected = Session(shared, model).run(panned(0));
  set(ready, 0xFFFFFFFF);  // three behind, as a signed difference
  const std::uint64_t job = pass.submit(frame);
  std::this_thread::sleep_for(
      std::chrono::milliseconds(20));  // time for a wait that does not hold to show it
  EXPECT_EQ(word(done), 0);
  buffer.write(pixels, panned(0).values.data(), bytes);
  set(ready, 2);
  const api::Outcome outcome = pass.wait(job);
  EXPECT_EQ(outcome.status, RELUME_OK);
  EXPECT_EQ(word(done), 2);
  EXPECT_TRUE(picture() == expected);
  std::printf("released after %.1f ms\n", outcome.report.wait_ms);
}

TEST_P(Flags, TheWaitTimesOutAndLeavesTheFrame) {
  open(50, 7);
  buffer.write(pixels, panned(0).values.data(), bytes);
  set(ready, 6);
  const api::Outcome outcome = pass.run(frame);
  EXPECT_EQ(outcome.status, RELUME_TIMED_OUT);
  EXPECT_EQ(word(done), 7);
  EXPECT_TRUE(picture() == panned(0));
  std::printf("timed out after %.1f of 50 ms\n", outcome.report.wait_ms);

  set(ready, 7);
  EXPECT_NE(pass.run(frame).report.flags & RELUME_REPORT_RESET, 0);
  EXPECT_FALSE(picture() == panned(0));
}

}  // namespace
}  // namespace relume::test
